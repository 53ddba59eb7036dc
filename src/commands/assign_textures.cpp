#include "commands/assign_textures.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/files.h"
#include "core/text.h"
#include "image/codec.h"
#include "model/prune.h"

namespace smelt {

std::vector<AssignedTexture> readAssignedTextures(std::span<const std::string> words) {
  std::vector<AssignedTexture> textures;
  Files files;
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    if (equals == word.npos)
      throw Error("usage.invalid", fmt::format("--texture takes MATERIAL=FILE, not \"{}\"", word));
    const Path file = word.substr(equals + 1);
    inFile(file, [&] {
      const SharedBytes bytes = files.read(file);
      decodeImage(*bytes);
      textures.push_back({word.substr(0, equals), SourceMap{bytes, file.filename()}});
    });
  }
  return textures;
}

void assignTextures(Model& model, std::span<const AssignedTexture> textures, bool mustMatch, Report& report) {
  if (textures.empty()) return;
  MaterialBuilder builder(model, report);
  std::vector<std::string> names;
  for (const Material& material : model.materials) names.push_back(material.name);
  for (const AssignedTexture& texture : textures) {
    if (std::ranges::count(names, texture.material) == 0) {
      const std::string cause = fmt::format("has no material \"{}\"", texture.material);
      const std::string advice = names.empty() ? "" : fmt::format("Its materials are {}.", listNames(names, 32));
      if (mustMatch) throw Error("convert.no-material", cause, advice);
      report.warn("convert.no-material", cause, advice);
    }
    for (Material& material : model.materials) {
      if (material.name != texture.material) continue;
      TextureSlot& slot = material.baseColorMap;
      SourceMap image = texture.image;
      image.uvSet = slot.uvSet;
      image.transform = slot.transform;
      // As in any modelling program, a map replaces the colour. One that had a map already is its tint.
      if (!slot.texture) material.baseColor = {1, 1, 1, material.baseColor.a};
      builder.attach(std::move(image), slot, material.name);
    }
  }
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      if (primitive.material) addMissingUvs(model.materials[primitive.material], primitive);
    }
  }
  pruneUnused(model, report);
}

}  // namespace smelt
