#pragma once

#include "formats/unreal/geometry.h"
#include "formats/unreal/properties.h"

/// Beside its import data, a skeletal mesh keeps the vertices that the editor built from it and draws. They are never
/// packed, and are there even if the import data is not.
namespace smelt::unreal {

struct BuiltSection {
  uint32_t slot = 0;
  uint32_t firstIndex = 0;
  uint32_t triangles = 0;
  uint32_t firstVertex = 0;
  bool isDisabled = false;
  ByteView rigidVertices;  // of one bone each; they come first
  ByteView softVertices;
  std::vector<uint16_t> bones;  // by the indices that its vertices use
};

/// The first level of detail, located but not yet decoded.
struct BuiltMesh {
  size_t levels = 1;
  std::vector<BuiltSection> sections;
  ByteView indices;
  size_t indexBytes = 4;
};

/// `in` stands after the mesh's bones.
BuiltMesh locateBuiltMesh(Archive in);

/// `mesh` is the SkeletalMesh, which names its morph targets.
Geometry readBuiltMesh(const BuiltMesh& built, const Properties& mesh, Report& report);

}  // namespace smelt::unreal
