#pragma once

#include "model/material.h"
#include "model/morph_target.h"
#include "smelt/mesh.h"

namespace smelt {

/// Calls `visit(vector, itemsPerVertex)` for every stream that is not empty, but for those of morph targets.
template <class SomePrimitive, class Visit>
void forEachVertexStream(SomePrimitive& primitive, Visit&& visit) {
  const auto filled = [&](auto& stream, size_t width = 1) {
    if (!stream.empty()) visit(stream, width);
  };
  filled(primitive.positions);
  filled(primitive.normals);
  filled(primitive.tangents);
  for (auto& set : primitive.uvs) filled(set);
  for (auto& set : primitive.colors) filled(set.values);
  for (auto& set : primitive.influences) {
    filled(set.joints);
    filled(set.weights);
  }
  for (auto& stream : primitive.custom) filled(stream.values, stream.components);
}

/// The same, and for the streams of morph targets, which may be shorter.
template <class SomePrimitive, class Visit>
void forEachStream(SomePrimitive& primitive, Visit&& visit) {
  forEachVertexStream(primitive, visit);
  for (auto& target : primitive.targets) forEachOffsetStream(target, visit);
}

/// Makes vertex i of every stream a copy of the old vertex `sources[i]`. The indices are left to the caller.
void gatherVertices(Primitive& primitive, std::span<const uint32_t> sources);

/// Removes the vertices that no index names, and keeps the order of the rest.
void dropUnusedVertices(Primitive& primitive);

struct PrimitivePart {
  Primitive primitive;
  std::vector<uint32_t> sources;  // of its vertices, in the whole
};
/// What `indices` draw of a primitive without morph targets, in time that does not grow with the rest of it.
PrimitivePart partOf(const Primitive& whole, std::span<const uint32_t> indices);

size_t triangleCount(const Mesh& mesh);

}  // namespace smelt
