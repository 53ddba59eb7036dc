#include "formats/unreal/material.h"

#include <fmt/core.h>

namespace smelt::unreal {
namespace {

constexpr std::string_view kInputNames[kInputs] = {"BaseColor", "Metallic",      "Roughness", "AmbientOcclusion",
                                                   "Normal",    "EmissiveColor", "Opacity",   "OpacityMask"};

MaterialAsset readMaster(const Package& package, const Properties& material) {
  MaterialAsset asset{.blendMode = material.word("BlendMode", "BLEND_Opaque"),
                      .twoSided = material.flag("TwoSided"),
                      .unlit = material.word("ShadingModel") == "MSM_Unlit",
                      .cutoff = material.value<float>("OpacityMaskClipValue", 0.3333f)};
  for (const Export& object : package.exports) {
    std::optional<Term> term = termOf(package, object);
    if (term && (!term->parameter.empty() || !term->texture.empty())) asset.values.push_back(std::move(*term));
  }
  // From 5.1 on the graph hangs on an object of its own.
  const Export* editorData = package.exportOfClass("MaterialEditorOnlyData");
  const Properties graph = editorData ? readObject(package, *editorData).properties : material;
  if (material.flag("bUseMaterialAttributes") || graph.value<ObjectRef>("FrontMaterial")) return asset;
  GraphReader reader(asset.graph);
  for (size_t i = 0; i < kInputs; ++i)
    asset.inputs[i] = reader.readInput(graph, kInputNames[i], kInputNames[i].ends_with("Color"));
  return asset;
}

}  // namespace

MaterialAsset readInstance(const Properties& instance) {
  const Package& package = instance.package();
  MaterialAsset asset{package.packageOf(instance.value<ObjectRef>("Parent"))};
  const auto nameOf = [](const Properties& entry) {
    return entry.child("ParameterInfo").word("Name", entry.word("ParameterName"));
  };
  for (const Properties& entry : instance.children("TextureParameterValues")) {
    const std::string texture = package.packageOf(entry.value<ObjectRef>("ParameterValue"));
    if (!texture.empty()) asset.values.push_back({Term::Kind::Texture, nameOf(entry), glm::vec4(1), texture});
  }
  for (const Properties& entry : instance.children("VectorParameterValues"))
    asset.values.push_back(checked({Term::Kind::Vector, nameOf(entry), entry.value<glm::vec4>("ParameterValue")}));
  for (const Properties& entry : instance.children("ScalarParameterValues")) {
    // The editor gives every instance that one.
    if (nameOf(entry) != "RefractionDepthBias")
      asset.values.push_back(
          checked({Term::Kind::Scalar, nameOf(entry), glm::vec4(entry.value<float>("ParameterValue"))}));
  }
  // Each release keeps the switches in a place of its own.
  const Export* editorData = package.exportAt(instance.value<ObjectRef>("EditorOnlyData"));
  for (const Properties& set :
       {instance.child("StaticParameters"), instance.child("StaticParametersRuntime"),
        editorData ? readObject(package, *editorData).properties.child("StaticParameters") : Properties(package)}) {
    for (const Properties& entry : set.children("StaticSwitchParameters")) {
      if (entry.flag("bOverride"))
        asset.values.push_back({Term::Kind::Switch, nameOf(entry), glm::vec4(entry.flag("Value") ? 1 : 0)});
    }
  }

  const Properties own = instance.child("BasePropertyOverrides");
  if (own.flag("bOverride_BlendMode")) asset.blendMode = own.word("BlendMode", "BLEND_Opaque");
  if (own.flag("bOverride_TwoSided")) asset.twoSided = own.flag("TwoSided");
  if (own.flag("bOverride_ShadingModel")) asset.unlit = own.word("ShadingModel") == "MSM_Unlit";
  if (own.flag("bOverride_OpacityMaskClipValue")) asset.cutoff = own.value<float>("OpacityMaskClipValue", 0.3333f);
  return asset;
}

MaterialAsset readMaterialAsset(const Package& package) {
  const Export& object = package.asset();
  if (object.className != "Material" && !object.className.ends_with("MaterialInstanceConstant"))
    throw Error("unreal.not-a-material", fmt::format("is of the class {}, not a material", object.className));
  const Properties material = readObject(package, object).properties;
  return object.className == "Material" ? readMaster(package, material) : readInstance(material);
}

}  // namespace smelt::unreal
