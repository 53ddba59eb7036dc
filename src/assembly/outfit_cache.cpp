#include "smelt/outfit_cache.h"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <unordered_map>

namespace smelt {
namespace {

size_t verticesOf(const Model& model) {
  size_t count = 0;
  for (const Mesh& mesh : model.meshes) {
    for (const Primitive& primitive : mesh.primitives) count += primitive.vertexCount();
  }
  return count;
}

struct RequestHash {
  size_t operator()(const OutfitRequest& request) const { return request.hash(); }
};

struct Kept {
  SharedOutfit outfit;
  size_t vertices;
};

struct Building {
  bool done = false;
  bool stale = false;
  SharedOutfit outfit;  // null if it failed
};

}  // namespace

struct OutfitCache::State {
  size_t maxEntries;
  size_t maxVertices;
  OutfitAssembler assembler;
  std::mutex mutex = {};
  std::condition_variable finished = {};
  std::list<Kept> kept = {};  // the one used last comes first
  std::unordered_map<OutfitRequest, std::list<Kept>::iterator, RequestHash> index = {};
  std::unordered_map<OutfitRequest, std::shared_ptr<Building>, RequestHash> building = {};
  Stats stats = {};

  // `dropped` outlives the lock, so that no thread waits while a large model is freed.
  void drop(std::list<Kept>::iterator entry, std::list<Kept>& dropped) {
    index.erase(entry->outfit->request);
    stats.vertices -= entry->vertices;
    dropped.splice(dropped.end(), kept, entry);
  }

  template <class Matches>
  size_t dropIfAnyPart(Matches matches) {
    std::list<Kept> dropped;
    const std::lock_guard lock(mutex);
    for (auto next = kept.begin(); next != kept.end();) {
      const auto entry = next++;
      if (std::ranges::any_of(entry->outfit->request.parts(), matches)) drop(entry, dropped);
    }
    std::erase_if(building,
                  [&](const auto& job) { return job.second->stale = std::ranges::any_of(job.first.parts(), matches); });
    return dropped.size();
  }

  void finish(const OutfitRequest& request, Building& job, const SharedOutfit& outfit) {
    const size_t vertices = outfit ? verticesOf(*outfit->model) : 0;
    std::list<Kept> dropped;
    const std::lock_guard lock(mutex);
    job.done = true;
    job.outfit = outfit;
    stats.builds += outfit != nullptr;
    finished.notify_all();
    if (job.stale) return;
    building.erase(request);
    if (!outfit || vertices > maxVertices) return;
    index.emplace(request, kept.insert(kept.begin(), {outfit, vertices}));
    stats.vertices += vertices;
    while (kept.size() > maxEntries || stats.vertices > maxVertices) drop(std::prev(kept.end()), dropped);
  }
};

OutfitCache::OutfitCache(size_t maxEntries, size_t maxVertices, OutfitAssembler assembler)
    : state_(new State{maxEntries, maxVertices, std::move(assembler)}) {
  if (!maxEntries || !maxVertices || !state_->assembler) {
    throw Error("outfit.invalid", "a cache needs an assembler, and room for entries and vertices");
  }
}

OutfitCache::~OutfitCache() = default;

SharedOutfit OutfitCache::get(const OutfitRequest& request) {
  State& state = *state_;
  std::unique_lock lock(state.mutex);
  // If the build that this one waited for failed, it tries for itself, and so gets an Error of its own.
  while (true) {
    if (const auto found = state.index.find(request); found != state.index.end()) {
      ++state.stats.hits;
      state.kept.splice(state.kept.begin(), state.kept, found->second);
      return found->second->outfit;
    }
    const auto underWay = state.building.find(request);
    if (underWay == state.building.end()) break;
    const std::shared_ptr<Building> other = underWay->second;
    state.finished.wait(lock, [&] { return other->done; });
    if (other->outfit) {
      ++state.stats.hits;
      return other->outfit;
    }
  }
  ++state.stats.misses;
  const auto job = state.building[request] = std::make_shared<Building>();
  lock.unlock();

  SharedOutfit outfit;
  try {
    outfit = state.assembler(request);
    if (!outfit || !outfit->model || outfit->request != request) {
      throw Error("outfit.wrong-request", "the assembler did not return an outfit for the request that it was given");
    }
  } catch (...) {
    state.finish(request, *job, nullptr);
    throw;
  }
  state.finish(request, *job, outfit);
  return outfit;
}

size_t OutfitCache::invalidate(const Model& source) {
  return state_->dropIfAnyPart([&](const OutfitPart& part) { return part.model.get() == &source; });
}

size_t OutfitCache::invalidate(std::string_view partId) {
  return state_->dropIfAnyPart([&](const OutfitPart& part) { return part.id == partId; });
}

void OutfitCache::clear() {
  state_->dropIfAnyPart([](const OutfitPart&) { return true; });
}

OutfitCache::Stats OutfitCache::stats() const {
  const std::lock_guard lock(state_->mutex);
  Stats stats = state_->stats;
  stats.entries = state_->kept.size();
  return stats;
}

SharedOutfit OutfitBuilder::assemble(OutfitCache& cache) const { return cache.get(build()); }

}  // namespace smelt
