#pragma once

#include <array>

#include <glm/mat4x4.hpp>

#include "formats/fbx/document.h"
#include "formats/fbx/euler.h"

namespace smelt::fbx {

/// Scale, rotation and translation, in the file's axes and units.
struct FileTransform {
  glm::dvec3 translation{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};
};

/// The properties that place a node under its parent. A take may animate any of them.
struct Placement {
  enum Part : uint8_t {
    kTranslation,
    kRotation,
    kScale,
    kPreRotation,
    kPostRotation,
    kRotationOffset,
    kRotationPivot,
    kScalingOffset,
    kScalingPivot,
    kPartCount
  };
  static constexpr std::array<std::string_view, kPartCount> kNames = {
      "Lcl Translation", "Lcl Rotation",  "Lcl Scaling",   "PreRotation", "PostRotation",
      "RotationOffset",  "RotationPivot", "ScalingOffset", "ScalingPivot"};

  explicit Placement(const Properties& node);

  /// The one transform that all the parts amount to.
  FileTransform collapse() const;

  std::array<glm::dvec3, kPartCount> parts;
  bool usesRotationSpace = true;  // without it the order is XYZ, and pre- and post-rotation count for nothing
  RotationOrder order = RotationOrder::Xyz;
};

/// What moves a node's mesh but not its children.
glm::dmat4 geometricTransform(const Properties& node);

}  // namespace smelt::fbx
