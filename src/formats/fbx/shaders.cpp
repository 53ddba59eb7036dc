#include "formats/fbx/shaders.h"

#include <algorithm>
#include <cmath>
#include "formats/fbx/textures.h"

namespace smelt::fbx {
namespace {

float meanOf(const glm::vec3& color) { return (color.r + color.g + color.b) / 3; }

// The properties and maps of one shader, whose names all start with a prefix such as "Maya|".
struct Inputs {
  const Properties& properties;
  const MapAt& mapAt;
  std::string prefix;

  std::string nameOf(std::string_view name) const { return prefix + std::string(name); }
  bool has(std::string_view name) const { return properties.has(nameOf(name)); }
  float number(std::string_view name, float fallback) const {
    return static_cast<float>(properties.real(nameOf(name), fallback));
  }
  glm::vec3 color(std::string_view name, float fallback) const {
    return properties.vector(nameOf(name), glm::dvec3(fallback));
  }

  /// Unless the switch of that name is off.
  SourceMap map(std::string_view name, std::string_view switchName = {}) const {
    return switchName.empty() || number(switchName, 1) != 0 ? mapAt(nameOf(name)) : SourceMap();
  }
  SourceMap firstMap(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      if (SourceMap found = map(name)) return found;
    }
    return {};
  }
};

void setEmission(SourceMaterial& source, const SourceMap& map, const glm::vec3& color, float strength) {
  source.emissive = strength > 0 ? map : SourceMap();
  source.factors.emissive = (map ? glm::vec3(1) : color) * strength;
}

void setGlossiness(SourceMaterial& source) {
  source.factors.roughness = 1 - source.factors.roughness;
  source.roughness.inverted = true;
}

// Exporters disagree on what "TransparencyFactor" and "TransparentColor" mean; "Opacity" is what they made of them.
float classicOpacity(const Inputs& in) {
  if (in.has("Opacity")) return in.number("Opacity", 1);
  return 1 - in.number("TransparencyFactor", 0) * meanOf(in.color("TransparentColor", 0));
}

SourceMaterial readClassic(const Inputs& in) {
  SourceMaterial source;
  const glm::vec3 diffuse = !in.has("DiffuseColor") && in.has("Diffuse")
                                ? in.color("Diffuse", 0.8f)
                                : in.color("DiffuseColor", 0.8f) * in.number("DiffuseFactor", 1);
  source.factors.baseColor = {diffuse, classicOpacity(in)};
  source.factors.metallic = 0;
  source.baseColor = in.firstMap({"DiffuseColor", "DiffuseFactor"});
  source.opacity = in.firstMap({"TransparentColor", "TransparencyFactor"});
  source.normal = in.map("NormalMap");
  source.bump = in.map("Bump");
  setEmission(source, in.firstMap({"EmissiveColor", "EmissiveFactor"}), in.color("EmissiveColor", 0),
              in.number("EmissiveFactor", 1));
  return source;
}

float exponentOf(const Inputs& in) {
  return in.number(in.has("Shininess") && !in.has("ShininessExponent") ? "Shininess" : "ShininessExponent", 20);
}

SourceMaterial readPhong(const Inputs& in) {
  SourceMaterial source = readClassic(in);
  const bool shines = meanOf(in.color("SpecularColor", 0.2f)) * in.number("SpecularFactor", 1) > 0;
  source.factors.roughness = shines ? roughnessOfExponent(exponentOf(in)) : 1;
  source.roughness = in.map("ShininessExponent");
  source.roughness.inverted = true;
  return source;
}

// Blender's Principled shader travels in Phong's fields.
SourceMaterial readBlender(const Inputs& in) {
  SourceMaterial source = readClassic(in);
  source.factors.roughness = 1 - std::sqrt(std::max(exponentOf(in), 0.0f)) / 10;
  source.factors.metallic = in.number("ReflectionFactor", 0);
  source.roughness = in.firstMap({"ShininessExponent", "Shininess"});
  source.metallic = in.map("ReflectionFactor");
  if (in.number("BumpFactor", 1) > 0) source.factors.normalMap.strength = in.number("BumpFactor", 1);
  return source;
}

// Maya's Standard Surface, Arnold's aiStandardSurface and OpenPBR.
SourceMaterial readStandardSurface(const Inputs& in) {
  const bool openPbr = in.has("baseMetalness");
  const std::string_view metalness = openPbr ? "baseMetalness" : "metalness";
  const std::string_view opacity = openPbr ? "geometryOpacity" : "opacity";
  SourceMaterial source;
  source.factors.baseColor = {
      in.color("baseColor", 0.8f) * in.number(openPbr ? "baseWeight" : "base", 1),
      meanOf(in.color(opacity, 1)) * (1 - in.number(openPbr ? "transmissionWeight" : "transmission", 0))};
  source.factors.metallic = in.number(metalness, 0);
  source.factors.roughness = in.number("specularRoughness", 0.2f);
  source.baseColor = in.map("baseColor");
  source.opacity = in.map(opacity);
  source.metallic = in.map(metalness);
  source.roughness = in.map("specularRoughness");
  source.bump = in.map("normalCamera");
  setEmission(source, in.map("emissionColor"), in.color("emissionColor", 1),
              openPbr ? in.number("emissionLuminance", 0) / 1000 : in.number("emission", 0));
  return source;
}

SourceMaterial readStingray(const Inputs& in) {
  const auto pair = [&](std::string_view name, double otherwise) {
    const std::span<const Value> values = in.properties.find(in.nameOf(name));
    return values.size() < 2 ? glm::dvec2(otherwise) : glm::dvec2(values[0].toReal(), values[1].toReal());
  };
  // The shader places all of its maps itself.
  const std::optional<UvTransform> placement = fromBottomLeft(pair("uv_offset", 0), 0, pair("uv_scale", 1));
  const auto map = [&](const std::string& name) {
    SourceMap found = in.map("TEX_" + name + "_map", "use_" + name + "_map");
    if (placement) found.transform = placement;
    return found;
  };
  SourceMaterial source;
  source.factors.baseColor = {in.color("base_color", 0.5f), in.number("opacity", 1)};
  source.factors.metallic = in.number("metallic", 0);
  source.factors.roughness = in.number("roughness", 0.33f);
  source.baseColor = map("color");
  if (in.number("use_opacity_map", 0) != 0) source.opacity = source.baseColor;
  source.metallic = map("metallic");
  source.roughness = map("roughness");
  source.normal = map("normal");
  source.occlusion = map("ao");
  setEmission(source, map("emissive"), in.color("emissive", 0), in.number("emissive_intensity", 1));
  return source;
}

SourceMaterial readMaxPhysical(const Inputs& in) {
  const auto map = [&](const std::string& name) { return in.map(name + "_map", name + "_map_on"); };
  SourceMaterial source;
  source.factors.baseColor = {in.color("base_color", 0.5f) * in.number("base_weight", 1),
                              1 - in.number("transparency", 0)};
  source.factors.metallic = in.number("metalness", 0);
  source.factors.roughness = in.number("roughness", 0);
  source.baseColor = map("base_color");
  source.opacity = map("cutout");
  if (!source.opacity) {
    source.opacity = map("transparency");
    source.opacity.inverted = true;
  }
  source.metallic = map("metalness");
  source.roughness = map("roughness");
  if (in.number("roughness_inv", 0) != 0) setGlossiness(source);
  source.bump = map("bump");
  setEmission(source, map("emit_color"), in.color("emit_color", 1), in.number("emission", 0));
  return source;
}

SourceMaterial readMaxOpenPbr(const Inputs& in) {
  const auto map = [&](const std::string& name) { return in.map(name + "_map", name + "_map_on"); };
  SourceMaterial source;
  source.factors.baseColor = {in.color("base_color", 0.8f) * in.number("base_weight", 1),
                              1 - in.number("transmission_weight", 0)};
  source.factors.metallic = in.number("base_metalness", 0);
  source.factors.roughness = in.number("specular_roughness", 0.3f);
  source.baseColor = map("base_color");
  source.opacity = map("geometry_opacity");
  source.metallic = map("base_metalness");
  source.roughness = map("specular_roughness");
  source.normal = map("geometry_normal");
  source.bump = map("bump");
  setEmission(source, map("emission_color"), in.color("emission_color", 1),
              in.number("emission_weight", 0) * in.number("emission_luminance", 1000) / 1000);
  return source;
}

// The PBR materials of 3ds Max, "metal/rough" and "spec/gloss". The second has no metal.
SourceMaterial readMaxPbr(const Inputs& in) {
  const std::string roughness = in.has("glossiness") ? "glossiness" : "roughness";
  SourceMaterial source;
  source.factors.baseColor = {in.color(in.has("basecolor") ? "basecolor" : "baseColor", 0.5f), 1};
  source.factors.metallic = in.number("metalness", 0);
  source.factors.roughness = in.number(roughness, 0);
  source.factors.normalMap.strength = in.number("bump_map_amt", 1);
  source.baseColor = in.map("base_color_map");
  source.opacity = in.map("opacity_map");
  source.metallic = in.map("metalness_map");
  source.roughness = in.map(roughness + "_map");
  if (in.number("useGlossiness", 2) == 1) setGlossiness(source);
  source.normal = in.map("norm_map");
  source.occlusion = in.map("ao_map");
  setEmission(source, in.map("emit_color_map"), in.color("emit_color", 0), 1);
  return source;
}

SourceMaterial readMaxGltf(const Inputs& in) {
  SourceMaterial source;
  Material& factors = source.factors;
  const float mode = in.number("alphaMode", 1);
  factors.alphaMode = mode == 2 ? AlphaMode::Mask : mode == 3 ? AlphaMode::Blend : AlphaMode::Opaque;
  factors.alphaCutoff = std::max(in.number("alphaCutoff", 0.5f), 0.0f);
  const std::span<const Value> color = in.properties.find(in.nameOf("baseColor"));
  const bool seeThrough = factors.alphaMode != AlphaMode::Opaque;
  factors.baseColor = {in.color("baseColor", 1), seeThrough && color.size() > 3 ? color[3].toReal() : 1};
  factors.metallic = in.number("metalness", 0);
  factors.roughness = in.number("roughness", 0);
  factors.normalMap.strength = in.number("normal", 1);
  factors.occlusionMap.strength = in.number("ambientOcclusion", 1);
  factors.doubleSided = in.number("DoubleSided", 0) != 0;
  factors.unlit = in.properties.integer("3dsMax|extension|unlit", 0) != 0;
  source.baseColor = in.map("baseColorMap");
  if (seeThrough) source.opacity = in.map("AlphaMap");
  source.metallic = in.map("metalnessMap");
  source.roughness = in.map("roughnessMap");
  source.normal = in.map("normalMap");
  source.occlusion = in.map("ambientOcclusionMap");
  setEmission(source, in.map("emissionMap"), in.color("emissionColor", 0), 1);
  return source;
}

// Each shader is known by a property that only it has.
struct Shader {
  std::string_view prefix;
  std::string_view telltale;
  SourceMaterial (*read)(const Inputs&);
};

constexpr Shader kShaders[] = {
    {"Maya|", "specularRoughness", readStandardSurface},
    {"Maya|", "use_color_map", readStingray},
    {"3dsMax|Parameters|", "roughness_inv", readMaxPhysical},
    {"3dsMax|Parameters|", "base_metalness", readMaxOpenPbr},
    {"3dsMax|main|", "useGlossiness", readMaxPbr},
    {"3dsMax|main|", "alphaMode", readMaxGltf},
};

}  // namespace

SourceMaterial readShader(const Object& material, bool fromBlender, const MapAt& mapAt) {
  for (const Shader& shader : kShaders) {
    const Inputs inputs{material.properties, mapAt, std::string(shader.prefix)};
    if (inputs.has(shader.telltale)) return shader.read(inputs);
  }
  const Inputs inputs{material.properties, mapAt, ""};
  const std::string_view model = material["ShadingModel"].text();
  if (model == "lambert" || model == "Lambert") return readClassic(inputs);
  return fromBlender ? readBlender(inputs) : readPhong(inputs);
}

}  // namespace smelt::fbx
