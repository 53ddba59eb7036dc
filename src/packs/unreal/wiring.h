#pragma once

#include <array>
#include <functional>
#include <span>

#include "formats/unreal/material.h"
#include "packs/unreal/formula.h"

namespace smelt::unreal {

/// What one of a material's inputs comes to: a factor, times at most one texture.
struct Feed {
  std::optional<glm::vec4> factor;
  std::optional<Term> map;
  std::optional<Formula> formula = {};  // which is baked in place of the map, with its UVs
};

/// A material's inputs, as far as glTF can hold them.
struct Wiring {
  std::array<Feed, kInputs> feeds;
  std::string blendMode;  // empty if it is not known
  bool twoSided = false;
  bool unlit = false;
  float cutoff = 0.3333f;
  bool ignoresVertexColors = false;  // as colours, though it may use them as masks
  std::vector<std::string> unusedTextures;
  std::vector<std::string> unusedParameters;

  const Feed& operator[](Input input) const { return feeds[static_cast<size_t>(input)]; }
  Feed& operator[](Input input) { return feeds[static_cast<size_t>(input)]; }
};

/// Questions about a texture's package.
struct TextureFacts {
  std::function<bool(const std::string&)> exists;
  std::function<bool(const std::string&)> isNormalMap;
};

/// `chain` is a material and those of its ancestors that were found. Where the last one's graph does plain arithmetic,
/// it decides. Elsewhere the names of parameters and textures do, and at last the textures' own settings.
Wiring wire(std::span<const MaterialAsset> chain, const TextureFacts& facts);

}  // namespace smelt::unreal
