#include "packs/unity/shaders.h"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>

#include "packs/unity/assets.h"

namespace smelt::unity {
namespace {

using Names = std::initializer_list<std::string_view>;

constexpr std::string_view kBuiltInShaders = "0000000000000000f000000000000000";
enum Channel { kRed, kGreen, kBlue, kAlpha };

// Each getter takes the first of the names that the material has.
class Shading {
 public:
  explicit Shading(const MaterialFile& file) : file_(file) {
    out.factors.name = file.name;
    out.factors.metallic = 0;
  }

  Surface out;

  bool has(std::string_view keyword) const { return file_.keywords.contains(keyword); }

  float number(Names names, float fallback) const {
    for (const std::string_view name : names) {
      if (const auto found = file_.floats.find(name); found != file_.floats.end()) return found->second;
    }
    return fallback;
  }

  glm::vec4 color(Names names, const glm::vec4& fallback) const {
    for (const std::string_view name : names) {
      if (const auto found = file_.colors.find(name); found != file_.colors.end()) return glm::max(found->second, 0.0f);
    }
    return fallback;
  }

  Reference texture(Names names) {
    const TextureProperty* property = assigned(names);
    return property ? *used_.insert(property->texture).first : Reference();
  }

  // An empty slot's tiling counts too: the main slot's places every map.
  std::optional<UvTransform> tiling(Names names) const {
    const TextureProperty* property = assigned(names);
    if (const auto empty = file_.textures.find(*names.begin()); !property && empty != file_.textures.end())
      property = &empty->second;
    if (!property) return std::nullopt;
    const UvTransform transform{{property->offset.x, 1 - property->scale.y - property->offset.y}, 0, property->scale};
    return transform == UvTransform() ? std::nullopt : std::optional(transform);
  }

  void base(Names maps, Names tints) {
    out.baseColor = texture(maps);
    out.tiling = out.emissiveTiling = tiling(maps);
    tint(color(tints, glm::vec4(1)));
  }

  void tint(const glm::vec4& gamma) { out.factors.baseColor = glm::convertSRGBToLinear(glm::min(gamma, 1.0f)); }

  void normals(Names maps, Names scales) {
    out.normal = texture(maps);
    out.factors.normalMap.strength = number(scales, 1);
  }

  void occlusion(Names maps) {
    out.occlusion = {texture(maps), kGreen};
    out.factors.occlusionMap.strength = std::clamp(number({"_OcclusionStrength"}, 1), 0.0f, 1.0f);
  }

  void smoothness(float constant, const Reference& map, int channel, float atZero, float atOne) {
    out.factors.roughness = 1 - constant;
    out.roughness = {map, channel, 1 - atZero, 1 - atOne};
  }

  void emission(Names maps, const glm::vec3& linear) {
    out.factors.emissive = linear;
    if (linear != glm::vec3(0)) out.emissive = texture(maps);
  }

  void alpha(bool blends, bool clips, Names cutoffs) {
    out.factors.alphaMode = blends ? AlphaMode::Blend : clips ? AlphaMode::Mask : AlphaMode::Opaque;
    if (out.factors.alphaMode == AlphaMode::Mask) out.factors.alphaCutoff = std::max(number(cutoffs, 0.5f), 0.0f);
    if (out.factors.alphaMode == AlphaMode::Opaque) out.factors.baseColor.a = 1;
  }

  void blend(Blending blending) {
    if (out.factors.alphaMode != AlphaMode::Blend) return;
    out.blending = blending;
    if (blending == Blending::Add)
      out.dropped.emplace_back("additive blending, so its dark parts are transparent instead");
    if (blending == Blending::Multiply)
      out.dropped.emplace_back("multiplying, so its light parts are transparent instead");
  }

  void drop(Names maps) {
    for (const std::string_view name : maps) {
      if (assigned({name})) out.dropped.emplace_back(name);
    }
  }

  void dropUnused() {
    for (const auto& [name, property] : file_.textures) {
      if (property.texture && !used_.contains(property.texture)) out.dropped.push_back(name);
    }
  }

  int64_t shaderId() const { return file_.shader.fileId; }

 private:
  const TextureProperty* assigned(Names names) const {
    for (const std::string_view name : names) {
      const auto found = file_.textures.find(name);
      if (found != file_.textures.end() && found->second.texture) return &found->second;
    }
    return nullptr;
  }

  const MaterialFile& file_;
  std::set<Reference> used_;
};

// Unity's own curve, which goes on above white.
glm::vec3 linearOfGamma(glm::vec3 color) {
  for (int c = 0; c < 3; ++c)
    color[c] =
        color[c] <= 1 ? glm::convertSRGBToLinear(glm::vec3(color[c])).x : std::pow(std::min(color[c], 1e6f), 2.2f);
  return color;
}

// What the Standard shaders and URP's lit ones share.
void glossMaps(Shading& in, bool specular, float constant, float scale) {
  const Reference map = in.texture({specular ? "_SpecGlossMap" : "_MetallicGlossMap"});
  const bool inAlbedo = in.has("_SMOOTHNESS_TEXTURE_ALBEDO_CHANNEL_A");
  in.smoothness(inAlbedo ? scale : constant, inAlbedo ? in.out.baseColor : map, kAlpha, 0, scale);
  if (!specular) {
    in.out.factors.metallic = in.number({"_Metallic"}, 0);
    in.out.metallic = {map, kRed};
  } else if (map) {
    in.out.dropped.emplace_back("the colour of _SpecGlossMap");
  }
  in.normals({"_BumpMap"}, {"_BumpScale"});
  in.occlusion({"_OcclusionMap"});
  in.drop({"_DetailAlbedoMap", "_DetailNormalMap", "_ParallaxMap"});
}

void standard(Shading& in) {
  constexpr int64_t kSpecularSetup = 45;
  in.base({"_MainTex"}, {"_Color"});
  const float gloss = in.number({"_Glossiness"}, 0.5f);
  glossMaps(in, in.shaderId() == kSpecularSetup, gloss, in.number({"_GlossMapScale"}, 1));
  // These shaders mark the slider as a gamma value, and URP's do not.
  in.out.factors.metallic = linearOfGamma(glm::vec3(std::max(in.out.factors.metallic, 0.0f))).x;
  if (in.has("_EMISSION")) in.emission({"_EmissionMap"}, linearOfGamma(in.color({"_EmissionColor"}, {})));
  const float mode = in.number({"_Mode"}, 0);
  in.alpha(mode >= 2, mode == 1, {"_Cutoff"});
}

void autodeskInteractive(Shading& in) {
  standard(in);
  in.out.factors.roughness = in.number({"_Glossiness"}, 0.5f);
  in.out.roughness = {in.texture({"_SpecGlossMap"}), kRed};
}

void standardParticles(Shading& in) {
  constexpr int64_t kUnlit = 211;
  standard(in);
  // After opaque, cutout, fade and transparent come additive, subtractive and modulate.
  const float mode = in.number({"_Mode"}, 0);
  in.blend(mode == 4 ? Blending::Add : mode == 6 ? Blending::Multiply : Blending::Alpha);
  if (mode == 5) in.out.dropped.emplace_back("subtractive blending");
  in.out.factors.unlit = in.shaderId() == kUnlit;
  in.out.factors.doubleSided = in.number({"_Cull"}, 2) != 2;
  in.out.usesVertexColors = true;
}

// Their ids count up through the same variants in each of three families: opaque, transparent and cut out.
void legacy(Shading& in) {
  const int64_t id = in.shaderId();
  in.base({"_MainTex"}, {"_Color"});
  if (id == 2 || id == 4 || id == 31 || id == 33 || id == 52 || id == 54) in.normals({"_BumpMap"}, {});
  if (id == 3 || id == 4 || id == 32 || id == 33 || id == 53 || id == 54)
    in.out.factors.roughness = std::pow(2 / (128 * std::max(in.number({"_Shininess"}, 0.078f), 0.0f) + 2), 0.25f);
  in.alpha(id >= 30 && id < 50, id >= 50, {"_Cutoff"});
}

void mobile(Shading& in) {
  in.base({"_MainTex"}, {});
  if (in.shaderId() >= 10704 && in.shaderId() <= 10706) in.normals({"_BumpMap"}, {});
}

void unlitTexture(Shading& in) {
  in.base({"_MainTex"}, {});
  in.out.factors.unlit = true;
  in.alpha(in.shaderId() == 10750, in.shaderId() == 10751, {"_Cutoff"});
}

void unlitColor(Shading& in) {
  in.base({""}, {"_Color"});
  in.out.factors.unlit = true;
  in.alpha(false, false, {});
}

// The legacy shaders double their tint, so that grey changes nothing. The mobile ones have none.
void blendedParticles(Shading& in) {
  const bool isTinted = in.shaderId() == 200 || in.shaderId() == 203;
  in.base({"_MainTex"}, {});
  if (isTinted) in.tint(2.0f * in.color({"_TintColor"}, glm::vec4(0.5f)));
  in.alpha(true, false, {});
  in.out.factors.unlit = in.out.factors.doubleSided = in.out.usesVertexColors = true;
}

template <Blending blending>
void legacyParticles(Shading& in) {
  blendedParticles(in);
  in.blend(blending);
}

void sprite(Shading& in) {
  blendedParticles(in);
  in.tint(in.color({"_Color"}, glm::vec4(1)));
}

void treeBark(Shading& in) {
  in.base({"_MainTex"}, {"_Color"});
  in.alpha(false, false, {});
  in.drop({"_BumpMap", "_BumpSpecMap"});
}

void treeLeaves(Shading& in) {
  in.base({"_MainTex"}, {"_Color"});
  in.alpha(false, true, {"_Cutoff"});
  in.drop({"_BumpMap", "_BumpSpecMap", "_TranslucencyMap"});
}

void urpBase(Shading& in) {
  in.base({"_BaseMap"}, {"_BaseColor"});
  in.alpha(in.number({"_Surface"}, 0) == 1, in.number({"_AlphaClip"}, 0) == 1, {"_Cutoff"});
  in.out.factors.doubleSided = in.number({"_Cull"}, 2) != 2;
  // With that keyword the shader multiplies by alpha itself, so the texture is a plain one.
  const float mode = in.number({"_Blend"}, 0);
  const bool isPremultiplied = mode == 1 && !in.has("_ALPHAPREMULTIPLY_ON");
  in.blend(mode == 2         ? Blending::Add
           : mode == 3       ? Blending::Multiply
           : isPremultiplied ? Blending::Premultiplied
                             : Blending::Alpha);
}

void urpEmission(Shading& in) {
  if (in.has("_EMISSION")) in.emission({"_EmissionMap"}, in.color({"_EmissionColor"}, {}));
}

void urpLit(Shading& in) {
  urpBase(in);
  const float smoothness = in.number({"_Smoothness"}, 0.5f);
  glossMaps(in, in.number({"_WorkflowMode"}, 1) == 0, smoothness, smoothness);
  urpEmission(in);
  if (in.has("_CLEARCOAT") || in.has("_CLEARCOATMAP")) in.out.dropped.emplace_back("its clear coat");
}

void urpSimpleLit(Shading& in) {
  urpBase(in);
  in.normals({"_BumpMap"}, {});
  const float smoothness = in.number({"_Smoothness"}, 0.5f);
  if (in.has("_SPECULAR_COLOR") || in.has("_SPECGLOSSMAP"))
    in.smoothness(smoothness, in.texture({"_SpecGlossMap"}), kAlpha, 0, smoothness);
  urpEmission(in);
}

void urpUnlit(Shading& in) {
  urpBase(in);
  in.out.factors.unlit = true;
}

template <void (*shade)(Shading&)>
void particles(Shading& in) {
  shade(in);
  in.out.usesVertexColors = true;
}

void maskMap(Shading& in, const Reference& mask) {
  const float metallic = in.out.factors.metallic = in.number({"_Metallic"}, 0);
  in.out.metallic = {mask, kRed, in.number({"_MetallicRemapMin"}, 0), in.number({"_MetallicRemapMax"}, metallic)};
  in.out.occlusion = {mask, kGreen, in.number({"_AORemapMin"}, 0), in.number({"_AORemapMax"}, 1)};
  in.smoothness(in.number({"_Smoothness"}, 0.5f), mask, kAlpha, in.number({"_SmoothnessRemapMin"}, 0),
                in.number({"_SmoothnessRemapMax"}, 1));
}

void hdrpSurface(Shading& in) {
  in.alpha(in.number({"_SurfaceType"}, 0) == 1, in.number({"_AlphaCutoffEnable"}, 0) == 1, {"_AlphaCutoff"});
  in.out.factors.doubleSided = in.number({"_DoubleSidedEnable"}, 0) == 1;
  const float mode = in.number({"_BlendMode"}, 0);
  in.blend(mode == 1 ? Blending::Add : mode == 4 ? Blending::Premultiplied : Blending::Alpha);
}

void hdrpLit(Shading& in) {
  in.base({"_BaseColorMap"}, {"_BaseColor"});
  hdrpSurface(in);
  in.normals({"_NormalMap"}, {"_NormalScale"});
  maskMap(in, in.texture({"_MaskMap"}));
  in.emission({"_EmissiveColorMap"}, in.color({"_EmissiveColor"}, {}));
  in.out.emissiveTiling = in.tiling({"_EmissiveColorMap"});
  in.drop({"_DetailMap", "_HeightMap", "_BentNormalMap", "_CoatMaskMap"});
}

void hdrpUnlit(Shading& in) {
  in.base({"_UnlitColorMap"}, {"_UnlitColor"});
  hdrpSurface(in);
  in.out.factors.unlit = true;
}

void packedMapsByName(Shading& in) {
  in.out.factors.metallic = in.number({"_Metallic"}, 0);
  in.out.factors.roughness = in.number({"_Roughness"}, 1 - in.number({"_Smoothness", "_Glossiness"}, 0.5f));
  if (const Reference orm = in.texture({"_ORM", "_ORMMap", "_OcclusionRoughnessMetallic"})) {
    in.out.occlusion = {orm, kRed};
    in.out.roughness = {orm, kGreen};
    in.out.metallic = {orm, kBlue};
    return;
  }
  if (const Reference mask = in.texture({"_MaskMap"})) {
    maskMap(in, mask);
    in.out.metallic.atOne = in.number({"_MetallicRemapMax"}, 1);
    return;
  }
  in.occlusion({"_OcclusionMap", "_Occlusion", "_AO", "_AOMap", "_AmbientOcclusion"});
  const Reference gloss = in.texture({"_MetallicGlossMap", "_MetallicSmoothness"});
  in.out.metallic = {gloss ? gloss : in.texture({"_Metallic", "_MetallicMap", "_Metalness"}), kRed};
  if (const Reference rough = in.texture({"_Roughness", "_RoughnessMap"})) {
    in.out.roughness = {rough, kRed};
  } else if (const Reference smooth = in.texture({"_Smoothness", "_SmoothnessMap", "_GlossMap"})) {
    in.out.roughness = {smooth, kRed, 1, 0};
  } else {
    in.out.roughness = {gloss, kAlpha, 1, 1 - in.number({"_GlossMapScale"}, 1)};
  }
}

void byUsualNames(Shading& in) {
  in.base({"_BaseMap", "_BaseColorMap", "_MainTex", "_BaseColor", "_BC", "_Albedo", "_AlbedoMap", "_Albedo_Map",
           "_BaseTexture", "_Base_Texture", "_MainTexture", "_Diffuse", "_DiffuseMap", "_Texture"},
          {"_BaseColor", "_Color", "_Tint", "_TintColor"});
  in.normals({"_BumpMap", "_NormalMap", "_Normal", "_Normal_Map", "_NormalTexture"}, {"_BumpScale", "_NormalScale"});
  packedMapsByName(in);
  const glm::vec4 glow = in.color({"_EmissiveColor", "_EmissionColor"}, glm::vec4(1));
  const Names glowMaps = {"_EmissionMap", "_EmissiveColorMap", "_Emission", "_Emissive", "_EmissiveMap"};
  if (in.texture(glowMaps) || in.has("_EMISSION") || in.color({"_EmissiveColor"}, {}) == glow)
    in.emission(glowMaps, in.texture(glowMaps) ? glow : in.color({"_EmissiveColor", "_EmissionColor"}, {}));
  const float mode = in.number({"_Surface", "_SurfaceType"}, -1) < 0 ? in.number({"_Mode"}, 0) : 0;
  in.alpha(in.number({"_Surface", "_SurfaceType"}, 0) == 1 || mode >= 2,
           in.number({"_AlphaClip", "_AlphaCutoffEnable"}, 0) == 1 || mode == 1 || in.has("_ALPHATEST_ON"),
           {"_Cutoff", "_AlphaCutoff"});
  in.out.factors.doubleSided = in.number({"_Cull", "_CullMode"}, 2) != 2 || in.number({"_DoubleSidedEnable"}, 0) == 1;
  in.out.usesVertexColors = !in.out.baseColor;  // beside a texture they are mostly masks, as for wind
  in.dropUnused();
}

struct KnownShader {
  std::string_view guid;
  int64_t firstId;
  int64_t lastId;
  void (*shade)(Shading&);
};

constexpr int64_t kShaderAsset = 4800000;
constexpr KnownShader kShaders[] = {
    {kBuiltInShaders, 45, 46, standard},
    {kBuiltInShaders, 47, 47, autodeskInteractive},
    {kBuiltInShaders, 210, 211, standardParticles},
    {kBuiltInShaders, 1, 7, legacy},
    {kBuiltInShaders, 30, 34, legacy},
    {kBuiltInShaders, 50, 54, legacy},
    {kBuiltInShaders, 200, 200, legacyParticles<Blending::Add>},
    {kBuiltInShaders, 202, 202, legacyParticles<Blending::Add>},
    {kBuiltInShaders, 203, 203, blendedParticles},
    {kBuiltInShaders, 205, 205, legacyParticles<Blending::Multiply>},
    {kBuiltInShaders, 207, 207, legacyParticles<Blending::Premultiplied>},
    {kBuiltInShaders, 10723, 10723, legacyParticles<Blending::Multiply>},
    {kBuiltInShaders, 10720, 10720, legacyParticles<Blending::Add>},
    {kBuiltInShaders, 10721, 10721, blendedParticles},
    {kBuiltInShaders, 10753, 10753, sprite},
    {kBuiltInShaders, 10770, 10770, sprite},  // the UI's
    {kBuiltInShaders, 10600, 10600, treeBark},
    {kBuiltInShaders, 10604, 10604, treeBark},
    {kBuiltInShaders, 10601, 10601, treeLeaves},
    {kBuiltInShaders, 10605, 10605, treeLeaves},
    {kBuiltInShaders, 10703, 10707, mobile},
    {kBuiltInShaders, 10708, 10708, unlitTexture},
    {kBuiltInShaders, 10750, 10752, unlitTexture},
    {kBuiltInShaders, 10755, 10755, unlitColor},
    {"933532a4fcc9baf4fa0491de14d08ed7", kShaderAsset, kShaderAsset, urpLit},
    {"ee7e4c9a5f6364b688a332c67fc32cca", kShaderAsset, kShaderAsset, urpLit},  // Complex Lit
    {"8d2bb70cbf9db8d4da26e15b26e74248", kShaderAsset, kShaderAsset, urpSimpleLit},
    {"650dd9526735d5b46b79224bc6e94025", kShaderAsset, kShaderAsset, urpUnlit},
    {"b7839dad95683814aa64166edc107ae2", kShaderAsset, kShaderAsset, particles<urpLit>},
    {"8516d7a69675844a7a0b7095af7c46af", kShaderAsset, kShaderAsset, particles<urpSimpleLit>},
    {"0406db5a14f94604a8c57ccfbc9f3b46", kShaderAsset, kShaderAsset, particles<urpUnlit>},
    {"6e4ae4064600d784cac1e41a9e6f2e59", kShaderAsset, kShaderAsset, hdrpLit},
    {"c4edd00ff2db5b24391a4fcb1762e459", kShaderAsset, kShaderAsset, hdrpUnlit},
};

const KnownShader* findShader(const Reference& shader) {
  // Old versions kept some of them under another GUID, with the same ids.
  const std::string_view guid = isBuiltIn(shader) ? kBuiltInShaders : shader.guid;
  const auto* known = std::ranges::find_if(kShaders, [&](const KnownShader& each) {
    return each.guid == guid && shader.fileId >= each.firstId && shader.fileId <= each.lastId;
  });
  return known == std::end(kShaders) ? nullptr : known;
}

}  // namespace

bool isKnownShader(const Reference& shader) { return findShader(shader) != nullptr; }

Surface surfaceOf(const MaterialFile& file) {
  Shading shading(file);
  const KnownShader* known = findShader(file.shader);
  (known ? known->shade : byUsualNames)(shading);
  Material& factors = shading.out.factors;
  factors.metallic = std::clamp(factors.metallic, 0.0f, 1.0f);
  factors.roughness = std::clamp(factors.roughness, 0.0f, 1.0f);
  factors.emissiveStrength = std::max({1.0f, factors.emissive.r, factors.emissive.g, factors.emissive.b});
  factors.emissive /= factors.emissiveStrength;
  return std::move(shading.out);
}

}  // namespace smelt::unity
