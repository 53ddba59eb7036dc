#include "project/baker.h"

#include <algorithm>

#include "core/json.h"

namespace smelt {
namespace {

Dependency placed(Dependency dependency, const Path& source) {
  dependency.path = (source.parent_path() / dependency.path).lexically_normal();
  return dependency;
}

}  // namespace

// The right to work on a key, and later to use some memory.
class Baker::Turn {
 public:
  Turn(Baker& baker, const Digest& key) : baker_(baker), key_(key) {
    std::unique_lock lock(baker_.mutex_);
    baker_.released_.wait(lock, [&] { return baker_.running_.insert(key_).second; });
  }
  Turn(const Turn&) = delete;
  ~Turn() {
    const std::lock_guard lock(baker_.mutex_);
    baker_.running_.erase(key_);
    baker_.memoryInUse_ -= memory_;
    baker_.released_.notify_all();
  }

  // A job that is larger than the whole budget runs alone.
  void reserve(size_t memory) {
    std::unique_lock lock(baker_.mutex_);
    baker_.released_.wait(
        lock, [&] { return baker_.memoryInUse_ == 0 || baker_.memoryInUse_ + memory <= baker_.memoryBudget_; });
    baker_.memoryInUse_ += memory_ = memory;
  }

  bool markFresh(bool baked) {
    const std::lock_guard lock(baker_.mutex_);
    return baker_.fresh_[key_] |= baked;
  }

 private:
  Baker& baker_;
  Digest key_;
  size_t memory_ = 0;
};

Baker::Baker(Path root, Cache& cache, FileHashes& hashes, size_t memoryBudget)
    : root_(std::move(root)), cache_(cache), hashes_(hashes), memoryBudget_(memoryBudget) {}

std::optional<Record> Baker::lookUp(const Action& action) {
  const auto holds = [&](const Dependency& relative) {
    const Dependency dependency = placed(relative, action.source);
    return isWithin(dependency.path, root_) && hashes_.holds(dependency);
  };
  for (Record& record : cache_.recordsOf(action.key)) {
    const bool whole = std::ranges::all_of(record.blobs, [&](const Blob& blob) { return cache_.has(blob); });
    if (whole && std::ranges::all_of(record.dependencies, holds)) return std::move(record);
  }
  return std::nullopt;
}

Record Baker::bake(const Action& action, Files& files) {
  Record record;
  Json facts = Json::object();
  Bake job{files, record.report, facts, [&](ByteView bytes) {
             record.blobs.push_back(cache_.store(bytes));
             return record.blobs.size() - 1;
           }};
  action.bake(job);
  record.facts = std::make_shared<const Json>(std::move(facts));
  for (Dependency& dependency : files.dependencies()) {
    if (dependency.path != action.source) {
      dependency.path = dependency.path.lexically_relative(action.source.parent_path());
      record.dependencies.push_back(std::move(dependency));
    } else if (!hashes_.holds(dependency)) {
      throw Error("build.source-changed", "changed while it was being built", "Build again.");
    }
  }
  cache_.addRecord(action.key, record);
  return record;
}

Baked Baker::run(const Action& action, std::vector<Dependency>* looked) {
  Turn turn(*this, action.key);
  std::optional<Record> record = lookUp(action);
  const bool fresh = turn.markFresh(!record);
  if (!record) {
    turn.reserve(action.memory ? action.memory() : 0);
    Files files(root_);
    try {
      record = bake(action, files);
    } catch (...) {
      if (looked) std::ranges::move(files.dependencies(), std::back_inserter(*looked));
      throw;
    }
  }
  for (const Dependency& dependency : record->dependencies) {
    if (looked) looked->push_back(placed(dependency, action.source));
  }
  return {std::move(*record), fresh};
}

Bytes Baker::load(const Blob& blob) {
  if (std::optional<Bytes> bytes = cache_.load(blob)) return std::move(*bytes);
  damaged_ = true;
  throw Error("cache.damaged", "its baked form in the cache is damaged", "Build again.");
}

std::vector<Digest> Baker::keys() const {
  const std::lock_guard lock(mutex_);
  std::vector<Digest> all;
  for (const auto& [key, fresh] : fresh_) all.push_back(key);
  return all;
}

}  // namespace smelt
