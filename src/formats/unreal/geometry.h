#pragma once

#include <string>
#include <vector>

#include "core/report.h"
#include "formats/common/polygon_normals.h"
#include "formats/unreal/package.h"

namespace smelt::unreal {

struct Influence {
  float weight = 0;
  uint32_t point = 0;
  uint32_t bone = 0;
};

struct MorphOffsets {
  std::string name;
  std::vector<std::pair<uint32_t, glm::vec3>> offsets;  // by point
};

/// One level of a mesh as it was imported, in Unreal's space. Only the corners are known to be in range.
struct Geometry {
  PolygonMesh mesh;  // without normals if the source had none
  Smoothing smoothing;
  std::vector<std::string> slots;       // the source's names for its materials
  std::vector<std::string> bones;       // and for its bones; may be empty
  std::vector<uint32_t> slotOfSection;  // if the mesh's slots number sections, and not materials
  std::vector<Influence> influences;
  std::vector<MorphOffsets> morphs;
};

/// The form in which 5.0 to 5.3 keep a skeletal mesh.
Geometry readImportData(Archive in, Report& report);

/// The form of static meshes up to 4.21.
Geometry readRawMesh(Archive in);

/// The form of static meshes from 4.22 on, and of skeletal ones from 5.4 on.
Geometry readMeshDescription(Archive in);

/// A source without normals has zeros in their place.
bool hasAnyDirection(std::span<const glm::vec3> normals);

/// Linear, from a colour's four bytes.
glm::vec4 fromSrgb(const std::array<uint8_t, 4>& bgra);

}  // namespace smelt::unreal
