#include "model/morph_target.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include <fmt/core.h>

#include "core/first_equal.h"
#include "core/limits.h"
#include "platform/error.h"

namespace smelt {
namespace {

// A stream of any width, as plain floats.
struct OffsetRows {
  const float* values;
  size_t width;
  size_t count;

  std::span<const float> operator[](size_t entry) const { return {values + entry * width, width}; }
};

std::vector<OffsetRows> offsetRowsOf(const MorphTarget& target) {
  std::vector<OffsetRows> streams;
  forEachOffsetStream(target, [&](const auto& stream, size_t width) {
    streams.push_back({reinterpret_cast<const float*>(stream.data()), width * sizeof(stream[0]) / sizeof(float),
                       stream.size() / width});
  });
  return streams;
}

std::vector<uint32_t> movingEntries(std::span<const OffsetRows> streams) {
  std::vector<uint32_t> entries;
  for (uint32_t entry = 0; !streams.empty() && entry < streams[0].count; ++entry) {
    bool moves = false;
    for (const OffsetRows& stream : streams) {
      for (const float value : stream[entry]) moves |= value != 0;
    }
    if (moves) entries.push_back(entry);
  }
  return entries;
}

// Entry i becomes a copy of the old entry `entries[i]`, or zero if that is kNoIndex.
void pickEntries(MorphTarget& target, std::span<const uint32_t> entries) {
  forEachOffsetStream(target, [&]<class T>(SharedArray<T>& stream, size_t width) {
    std::vector<T> picked(entries.size() * width, T(0));
    for (size_t i = 0; i < entries.size(); ++i) {
      if (entries[i] != kNoIndex) std::copy_n(&stream.view()[entries[i] * width], width, &picked[i * width]);
    }
    stream = std::move(picked);
  });
}

// `vertices` must rise, and hold all that the sparse target lists.
void listMoreVertices(MorphTarget& target, const std::vector<uint32_t>& vertices) {
  std::vector<uint32_t> entries(vertices.size(), kNoIndex);
  const std::vector<uint32_t>& own = target.vertices.view();
  for (uint32_t i = 0, entry = 0; entry < own.size(); ++i) {
    if (vertices[i] == own[entry]) entries[i] = entry++;
  }
  pickEntries(target, entries);
  target.vertices = vertices;
}

}  // namespace

glm::vec3 offsetAt(const MorphTarget& target, const SharedArray<glm::vec3>& stream, size_t vertex) {
  if (stream.empty()) return glm::vec3(0);
  if (target.vertices.empty()) return stream[vertex];
  const auto entry = std::ranges::lower_bound(target.vertices, vertex);
  return entry != target.vertices.end() && *entry == vertex ? stream[entry - target.vertices.begin()] : glm::vec3(0);
}

void makeSparse(MorphTarget& target, size_t vertexCount) {
  const std::vector<OffsetRows> streams = offsetRowsOf(target);
  const auto fits = [&](const OffsetRows& stream) { return stream.count == vertexCount; };
  if (!target.vertices.empty() || streams.empty() || !std::ranges::all_of(streams, fits)) return;
  std::vector<uint32_t> moved = movingEntries(streams);
  if (moved.size() > vertexCount / 2) return;
  // An empty list would mean a dense target.
  if (moved.empty()) moved = {0};
  pickEntries(target, moved);
  target.vertices = std::move(moved);
}

void makeDense(MorphTarget& target, size_t vertexCount) {
  if (target.vertices.empty()) return;
  std::vector<uint32_t> entries(vertexCount, kNoIndex);
  for (uint32_t entry = 0; const uint32_t vertex : target.vertices.view()) entries[vertex] = entry++;
  pickEntries(target, entries);
  target.vertices = {};
}

void makeMorphsDense(Table<Mesh>& meshes) {
  uint64_t bytes = 0;
  for (const Mesh& mesh : meshes) {
    for (const Primitive& primitive : mesh.primitives) {
      for (const MorphTarget& target : primitive.targets) {
        for (const OffsetRows& stream : offsetRowsOf(target))
          bytes += uint64_t{primitive.vertexCount()} * stream.width * sizeof(float);
      }
    }
  }
  if (bytes > limits::kModelBytes)
    throw Error("model.too-large", fmt::format("its morphs would take over {} GB", limits::kModelBytes >> 30));
  for (Mesh& mesh : meshes) {
    for (Primitive& primitive : mesh.primitives) {
      for (MorphTarget& target : primitive.targets) makeDense(target, primitive.vertexCount());
    }
  }
}

void addTarget(MorphTarget& sum, MorphTarget part, size_t vertexCount) {
  if (offsetRowsOf(sum).empty()) std::swap(sum, part);
  if (offsetRowsOf(part).empty()) return;
  if (sum.vertices.empty() || part.vertices.empty()) {
    for (MorphTarget* target : {&sum, &part}) makeDense(*target, vertexCount);
  } else {
    std::vector<uint32_t> both;
    std::ranges::set_union(sum.vertices.view(), part.vertices.view(), std::back_inserter(both));
    for (MorphTarget* target : {&sum, &part}) listMoreVertices(*target, both);
  }
  for (const auto member : {&MorphTarget::positions, &MorphTarget::normals, &MorphTarget::tangents}) {
    if ((sum.*member).empty()) std::swap(sum.*member, part.*member);
    for (size_t i = 0; const glm::vec3& offset : (part.*member).view()) (sum.*member)[i++] += offset;
  }
  std::ranges::move(part.others, std::back_inserter(sum.others));
}

void gatherTargets(std::span<MorphTarget> targets, std::span<const uint32_t> sources) {
  // The new vertices that copy each old one, as a linked list. It makes a sparse target cost only its own entries.
  std::vector<uint32_t> firstCopy;
  std::vector<uint32_t> nextCopy(targets.empty() ? 0 : sources.size());
  for (uint32_t vertex = 0; vertex < nextCopy.size(); ++vertex) {
    if (sources[vertex] == kNoIndex) continue;
    if (sources[vertex] >= firstCopy.size()) firstCopy.resize(sources[vertex] + size_t{1}, kNoIndex);
    nextCopy[vertex] = std::exchange(firstCopy[sources[vertex]], vertex);
  }
  std::vector<std::pair<uint32_t, uint32_t>> copies;  // the new vertex, and its old entry
  for (MorphTarget& target : targets) {
    if (target.vertices.empty()) {
      pickEntries(target, sources);
      continue;
    }
    copies.clear();
    for (uint32_t entry = 0; const uint32_t old : target.vertices.view()) {
      for (uint32_t copy = old < firstCopy.size() ? firstCopy[old] : kNoIndex; copy != kNoIndex; copy = nextCopy[copy])
        copies.emplace_back(copy, entry);
      ++entry;
    }
    if (copies.empty() && !sources.empty()) copies.emplace_back(0, kNoIndex);
    std::ranges::sort(copies);
    std::vector<uint32_t> vertices(copies.size());
    std::vector<uint32_t> entries(copies.size());
    for (size_t i = 0; i < copies.size(); ++i) std::tie(vertices[i], entries[i]) = copies[i];
    pickEntries(target, entries);
    target.vertices = std::move(vertices);
  }
}

// All vertices start in one class. Each target splits off those that it moves, by their class and their offsets.
std::vector<uint32_t> morphClassesOf(const Primitive& primitive) {
  std::vector<uint32_t> classes(primitive.vertexCount());
  uint32_t classCount = 1;
  for (const MorphTarget& target : primitive.targets) {
    const std::vector<OffsetRows> streams = offsetRowsOf(target);
    const std::vector<uint32_t> moved = movingEntries(streams);
    const auto classOf = [&](size_t i) -> uint32_t& { return classes[vertexOfEntry(target, moved[i])]; };
    const auto hash = [&](size_t i) {
      uint64_t mixed = classOf(i);
      for (const OffsetRows& stream : streams) {
        for (const float value : stream[moved[i]])
          mixed = mixed * 0x100000001B3 + std::bit_cast<uint32_t>(value + 0.0f);
      }
      return mixed;
    };
    // By their bits, so that values that are not numbers are equal too.
    const auto bitsOf = [](float value) { return std::bit_cast<uint32_t>(value + 0.0f); };
    const std::vector<uint32_t> first = firstEqual(moved.size(), hash, [&](size_t a, size_t b) {
      return classOf(a) == classOf(b) && std::ranges::all_of(streams, [&](const OffsetRows& stream) {
               return std::ranges::equal(stream[moved[a]], stream[moved[b]], {}, bitsOf, bitsOf);
             });
    });
    for (size_t i = 0; i < moved.size(); ++i) classOf(i) = first[i] == i ? classCount++ : classOf(first[i]);
  }
  return classes;
}

}  // namespace smelt
