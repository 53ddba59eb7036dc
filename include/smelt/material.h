#pragma once

#include <optional>
#include <string>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "smelt/bytes.h"
#include "smelt/element.h"
#include "smelt/id.h"

namespace smelt {

/// An image as a file holds it, not decoded.
struct ImageFile : Element {
  std::string mimeType;
  SharedBytes bytes;  // null if the image is only referred to, by `uri`
  std::string uri;    // the relative path that it came from, not escaped; empty if it was embedded
};
using ImageId = Id<ImageFile>;

/// The values are glTF's.
struct Sampler : Element {
  enum class Wrap : uint16_t { Repeat = 10497, Clamp = 33071, Mirror = 33648 };
  static constexpr int kNearest = 9728;

  Wrap wrapS = Wrap::Repeat;
  Wrap wrapT = Wrap::Repeat;
  int magFilter = 0;  // 0 leaves the choice to the engine
  int minFilter = 0;

  bool operator==(const Sampler&) const = default;
};

struct Texture : Element {
  ImageId image;
  Sampler sampler;

  bool operator==(const Texture&) const = default;
};
using TextureId = Id<Texture>;

/// Scales, then rotates, then offsets UVs.
struct UvTransform {
  glm::vec2 offset{0};
  float rotation = 0;  // radians
  glm::vec2 scale{1};

  bool operator==(const UvTransform&) const = default;
};

/// A material's use of a texture. Unused while `texture` is none.
struct TextureSlot : Element {
  TextureId texture;
  uint32_t uvSet = 0;
  float strength = 1;  // of a normal or occlusion map
  std::optional<UvTransform> transform;

  bool operator==(const TextureSlot&) const = default;
};

enum class AlphaMode : uint8_t { Opaque, Mask, Blend };

/// Metallic-roughness, with linear colours. Further layers, such as clearcoat, are among the extensions.
struct Material : Element {
  glm::vec4 baseColor{1};
  float metallic = 1;
  float roughness = 1;
  glm::vec3 emissive{0};
  float emissiveStrength = 1;
  TextureSlot baseColorMap;
  TextureSlot metallicRoughnessMap;  // roughness in green, metal in blue
  TextureSlot normalMap;
  TextureSlot occlusionMap;
  TextureSlot emissiveMap;
  AlphaMode alphaMode = AlphaMode::Opaque;
  float alphaCutoff = 0.5f;
  bool doubleSided = false;
  bool unlit = false;

  bool operator==(const Material&) const = default;
};
using MaterialId = Id<Material>;

/// A named choice of materials for the whole model.
struct Variant : Element {};
using VariantId = Id<Variant>;

}  // namespace smelt
