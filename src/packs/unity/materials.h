#pragma once

#include <map>
#include <optional>
#include <set>

#include "formats/common/material_builder.h"
#include "formats/unity/meta.h"
#include "packs/unity/assets.h"
#include "packs/unity/shaders.h"

namespace smelt::unity {

/// Throws if the file is binary-serialised or holds no material.
MaterialFile readMaterialFile(ByteView bytes);

/// Adds Unity's materials to a Model, with their textures packed as glTF has them.
class MaterialMaker {
 public:
  MaterialMaker(Assets& assets, Model& model) : assets_(assets), model_(model), builder_(model, assets.report()) {}

  /// Each file is read once for each name; an empty one takes the file's own. None, and a warning, if it cannot be.
  MaterialId add(const Path& file, const std::string& name = {});
  MaterialId add(MaterialFile material);
  /// Takes over another model's material. Equal ones, and equal images, are stored once.
  MaterialId copy(const Model& from, MaterialId material);

  /// Also fits the primitive's streams to what the material reads.
  void assign(MaterialId material, Primitive& primitive) const;

 private:
  enum class Alpha : uint8_t { Unused, Used };
  struct TextureAsset {
    SourceMap map;
    TextureMeta meta;
  };

  void inherit(MaterialFile& material);
  void noteUnknownShader(MaterialFile& material);
  const TextureAsset* textureOf(const Reference& texture);
  void attach(const Reference& texture, const std::optional<UvTransform>& tiling, Alpha alpha, Material& material,
              TextureSlot& slot, Blending blending = Blending::Alpha);
  void attachPacked(const Surface& surface, Material& material);
  SourceMap pack(const std::array<PackedSource, 3>& sources);

  Assets& assets_;
  Model& model_;
  MaterialBuilder builder_;
  std::map<std::pair<Path, std::string>, MaterialId> added_;
  std::map<std::string, std::optional<TextureAsset>> textures_;  // by GUID
  std::set<int64_t> builtInTextures_;
  std::map<std::string, SourceMap> packed_;
  std::set<MaterialId> ignoresVertexColors_;
};

}  // namespace smelt::unity
