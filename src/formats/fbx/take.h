#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/fbx/curve.h"
#include "formats/fbx/document.h"
#include "formats/fbx/euler.h"

namespace smelt::fbx {

/// What one layer says about one property. A component has a curve, a fixed value, or neither.
struct Channels {
  size_t layer = 0;
  std::array<Curve, 3> curves;
  std::array<std::optional<double>, 3> fixed;
};

/// How a layer combines with those below it.
struct Layer {
  enum class Mode : uint8_t { Add, Replace, Blend };

  const Object* object = nullptr;  // whose "Weight" may be animated; null in version 6100
  Mode mode = Mode::Add;
  double weight = 100;
  bool rotatesByChannel = false;  // adds Euler angles, where others compose rotations
  bool addsScale = false;         // where others multiply
};

/// What kind of value a property holds, which decides how layers combine.
struct Blending {
  enum class Kind : uint8_t { Plain, Rotation, Scale };

  Kind kind = Kind::Plain;
  RotationOrder order = RotationOrder::Xyz;
};

/// The layers' channels for one property, lowest layer first.
using Animated = std::vector<Channels>;

/// One clip as the file holds it.
struct Take {
  std::string name;
  double start = 0;  // seconds
  double stop = 0;
  std::vector<Layer> layers;
  std::map<std::pair<const Object*, std::string_view>, Animated> properties;

  /// Null if the take leaves that property alone.
  const Animated* find(const Object* object, std::string_view property) const;

  /// The value at `time` of a property that is `rest` without the take.
  glm::dvec3 evaluate(const Animated& animated, glm::dvec3 rest, double time, const Blending& blending = {}) const;

  /// Appends the curves that are not constant and that `evaluate` would read.
  void collectCurves(const Animated& animated, std::vector<const Curve*>& curves) const;
};

}  // namespace smelt::fbx
