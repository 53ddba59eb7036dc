#pragma once

#include <map>
#include <span>

#include "formats/fbx/textures.h"

namespace smelt::fbx {

/// Adds the materials that meshes use to the Model, with their textures.
class MaterialReader {
 public:
  /// If not `enabled`, every slot stays without a material.
  MaterialReader(const Document& document, bool enabled, TextureSearch search, Model& model, Report& report)
      : document_(document),
        enabled_(enabled),
        textures_(document, std::move(search), report),
        builder_(model, report),
        report_(report) {}

  /// The material that `node` puts in each of these slots of its geometry.
  std::vector<MaterialId> read(const Object& node, const Object& geometry, std::span<const uint32_t> slots);

 private:
  /// A material's textures name their UV sets, and in old files the mesh chooses the colour texture.
  struct Use {
    const Object* material = nullptr;
    std::vector<std::string_view> uvSets;
    const Object* meshTexture = nullptr;

    auto operator<=>(const Use&) const = default;
  };

  MaterialId convert(const Use& use);

  const Document& document_;
  bool enabled_;
  TextureReader textures_;
  MaterialBuilder builder_;
  Report& report_;
  std::map<Use, MaterialId> converted_;
  std::set<const Object*> reported_;
};

}  // namespace smelt::fbx
