#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/unreal/graph.h"

namespace smelt::unreal {

enum class Input : uint8_t { BaseColor, Metallic, Roughness, Occlusion, Normal, Emissive, Opacity, OpacityMask };
constexpr size_t kInputs = 8;

/// A Material, or an instance of one. What an instance leaves unset is its parent's.
struct MaterialAsset {
  std::string parent;        // its package; empty for a Material
  std::vector<Term> values;  // the parameters that it sets, and a Material's fixed textures
  Graph graph;
  std::array<std::optional<Graph::Link>, kInputs> inputs;  // unset where the graph is not known
  std::optional<std::string> blendMode;
  std::optional<bool> twoSided;
  std::optional<bool> unlit;
  std::optional<float> cutoff;
};

/// A constant or a dynamic instance, which need not be the asset of its package.
MaterialAsset readInstance(const Properties& instance);

/// Throws "unreal.not-a-material" for other classes.
MaterialAsset readMaterialAsset(const Package& package);

}  // namespace smelt::unreal
