#include "formats/fbx/materials.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"
#include "formats/fbx/geometry.h"
#include "formats/fbx/shaders.h"

namespace smelt::fbx {
namespace {

// Old files connect textures to the node and choose one for each polygon. A slot takes that of its first polygon.
std::map<uint32_t, const Object*> meshTextures(const Object& node, const Object& geometry) {
  const std::vector<const Object*> textures = node.sourcesOf("Texture");
  if (textures.empty()) return {};
  const std::vector<int32_t> chosen = geometry["LayerElementTexture"]["TextureId"].numbers<int32_t>();
  std::vector<int32_t> slots = geometry["LayerElementMaterial"]["Materials"].numbers<int32_t>();
  if (slots.empty()) slots = {0};
  std::map<uint32_t, const Object*> bySlot;
  for (size_t polygon = 0; polygon < slots.size() && !chosen.empty(); ++polygon) {
    const auto texture = static_cast<size_t>(chosen[std::min(polygon, chosen.size() - 1)]);
    if (texture < textures.size()) bySlot.emplace(slots[polygon], textures[texture]);
  }
  return bySlot;
}

bool isTexture(const Connection& source) {
  return source.object->kind.ends_with("Texture") && !source.property.empty();
}

}  // namespace

std::vector<MaterialId> MaterialReader::read(const Object& node, const Object& geometry,
                                             std::span<const uint32_t> slots) {
  std::vector<MaterialId> ids(slots.size());
  if (!enabled_) return ids;
  const std::vector<const Object*> materials = node.sourcesOf("Material");
  std::map<uint32_t, const Object*> textures = meshTextures(node, geometry);
  const std::vector<std::string_view> uvSets = uvSetNames(geometry);
  for (size_t i = 0; i < slots.size(); ++i) {
    const Object* material = materials.empty() ? nullptr : materials[slots[i] < materials.size() ? slots[i] : 0];
    const auto [entry, added] = converted_.try_emplace({material, uvSets, textures[slots[i]]});
    if (added) entry->second = convert(entry->first);
    ids[i] = entry->second;
  }
  return ids;
}

MaterialId MaterialReader::convert(const Use& use) {
  // glTF's own default is a rough metal, which comes out nearly black.
  static const Record kNoFields;
  static const Object kDefault{.name = "default", .record = &kNoFields};
  const Object& material = use.material ? *use.material : kDefault;

  std::set<const Object*> asked;
  SourceMaterial source =
      readShader(material, use.material && document_.isFromBlender(), [&](std::string_view property) {
        for (const Connection& connection : material.sources) {
          if (connection.property != property || !isTexture(connection)) continue;
          asked.insert(connection.object);
          return textures_.read(*connection.object, use.uvSets);
        }
        return property == "DiffuseColor" && use.meshTexture ? textures_.read(*use.meshTexture, use.uvSets)
                                                             : SourceMap();
      });
  source.factors.name = material.name;

  std::vector<std::string> unused;
  for (const Connection& connection : material.sources) {
    if (isTexture(connection) && asked.insert(connection.object).second) {
      unused.push_back(fmt::format("\"{}\" ({})", connection.object->name,
                                   connection.property.substr(connection.property.rfind('|') + 1)));
    }
  }
  if (!unused.empty() && reported_.insert(&material).second) {
    report_.warn(
        "material.unused-map",
        fmt::format("material \"{}\": left out the textures {}, which are switched off or have no place in glTF",
                    material.name, listNames(unused, unused.size())));
  }
  return builder_.add(std::move(source));
}

}  // namespace smelt::fbx
