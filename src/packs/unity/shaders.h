#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/unity/material.h"
#include "model/material.h"

namespace smelt::unity {

/// One of glTF's packed values: a channel of a texture, stretched to run from `atZero` to `atOne`.
struct PackedSource {
  Reference texture;
  int channel = 0;
  float atZero = 0;
  float atOne = 1;
};

/// How a transparent surface meets what lies behind it. glTF has only the first.
enum class Blending : uint8_t { Alpha, Add, Multiply, Premultiplied };

/// What a shader makes of a material, in glTF's terms.
struct Surface {
  Material factors;  // its metallic and roughness hold where they have no texture
  Reference baseColor;
  Reference normal;
  Reference emissive;
  PackedSource occlusion;
  PackedSource roughness;
  PackedSource metallic;
  std::optional<UvTransform> tiling;
  std::optional<UvTransform> emissiveTiling;
  bool usesVertexColors = false;
  Blending blending = Blending::Alpha;
  std::vector<std::string> dropped;  // the properties that the shader uses and glTF has no place for
};

bool isKnownShader(const Reference& shader);

/// Reads only the properties that the material's shader has. For an unknown shader, goes by their usual names.
Surface surfaceOf(const MaterialFile& file);

}  // namespace smelt::unity
