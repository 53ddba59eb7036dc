#pragma once

#include <span>
#include <vector>

#include "smelt/mesh.h"

/// A morph target is dense, with an entry for every vertex, or sparse, with one for each vertex that it lists.
namespace smelt {

/// Calls `visit(vector, itemsPerEntry)` for each of the target's streams that is not empty.
template <class SomeTarget, class Visit>
void forEachOffsetStream(SomeTarget& target, Visit&& visit) {
  for (auto* stream : {&target.positions, &target.normals, &target.tangents}) {
    if (!stream->empty()) visit(*stream, size_t{1});
  }
  for (auto& stream : target.others) {
    if (!stream.values.empty()) visit(stream.values, size_t{stream.components});
  }
}

inline size_t entryCount(const MorphTarget& target, size_t vertexCount) {
  return target.vertices.empty() ? vertexCount : target.vertices.size();
}

inline size_t vertexOfEntry(const MorphTarget& target, size_t entry) {
  return target.vertices.empty() ? entry : target.vertices[entry];
}

/// The offset of one vertex in `stream`, which is one of the target's own.
glm::vec3 offsetAt(const MorphTarget& target, const SharedArray<glm::vec3>& stream, size_t vertex);

/// Lists only the vertices that the target moves, if that is at most half of them. A target whose streams have the
/// wrong length is left for `validate` to refuse.
void makeSparse(MorphTarget& target, size_t vertexCount);
void makeDense(MorphTarget& target, size_t vertexCount);
/// Throws an Error if that would pass the limit of a model's size.
void makeMorphsDense(Table<Mesh>& meshes);

/// Adds the offsets of `part` to `sum`. The two must not have the same name among their other streams.
void addTarget(MorphTarget& sum, MorphTarget part, size_t vertexCount);

/// Gives vertex i the offsets of the old vertex `sources[i]`, or none if that is kNoIndex.
void gatherTargets(std::span<MorphTarget> targets, std::span<const uint32_t> sources);

/// A number for each vertex, which two share only if every target gives them the same offsets.
std::vector<uint32_t> morphClassesOf(const Primitive& primitive);

}  // namespace smelt
