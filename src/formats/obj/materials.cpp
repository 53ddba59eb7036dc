#include "formats/obj/materials.h"

#include <set>
#include <sstream>

#include <fmt/core.h>
#include <tiny_obj_loader.h>

#include "core/text.h"
#include "formats/obj/statements.h"
#include "model/texture_search.h"

namespace smelt::obj {
namespace {

// "mtllib" takes several names, and names may hold spaces, so only the folder can tell which is meant.
std::vector<Path> findLibraries(const std::string& statement, const Path& model, Files& files) {
  const Path folder = model.has_parent_path() ? model.parent_path() : Path(".");
  const auto find = [&](std::string_view name) {
    const std::optional<Path> found = files.find(folder, name);
    return found ? found : files.find(folder, fileNameOf(name));
  };
  if (const auto whole = find(statement)) return {*whole};
  std::vector<Path> found;
  std::istringstream words(statement);
  for (std::string word; words >> word;) {
    if (const auto library = find(word)) found.push_back(*library);
  }
  // A pair of files that was renamed still refers to the old name.
  if (const auto twin = found.empty() ? find(model.stem().string() + ".mtl") : std::nullopt) found.push_back(*twin);
  return found;
}

class Library {
 public:
  Library(const Path& path, Files& files, Report& report) : search_(files, path), report_(report) {
    const std::string text = inFile(path, [&] { return plainText(*files.read(path)); });
    fromBlender_ = text.starts_with("# Blender");
    std::istringstream stream(text);
    std::string ignored;
    tinyobj::LoadMtl(&indexOf_, &materials_, &stream, &ignored, &ignored);
  }

  std::optional<SourceMaterial> find(const std::string& name) {
    const auto found = indexOf_.find(name);
    if (found == indexOf_.end() || name.empty()) return std::nullopt;
    const tinyobj::material_t& from = materials_[found->second];
    SourceMaterial source;
    Material& factors = source.factors;
    factors.baseColor = {from.diffuse[0], from.diffuse[1], from.diffuse[2], from.dissolve};
    factors.metallic = from.metallic;
    factors.roughness = roughnessOf(from);
    factors.emissive = {from.emission[0], from.emission[1], from.emission[2]};
    source.baseColor = map(from.diffuse_texname, from.diffuse_texopt);
    source.opacity = map(from.alpha_texname, from.alpha_texopt);
    source.metallic = map(from.metallic_texname, from.metallic_texopt);
    source.roughness = map(from.roughness_texname, from.roughness_texopt);
    source.normal = map(from.normal_texname, from.normal_texopt);
    source.bump = map(from.bump_texname, from.bump_texopt);
    source.emissive = map(from.emissive_texname, from.emissive_texopt);
    if (source.emissive && factors.emissive == glm::vec3(0)) factors.emissive = glm::vec3(1);
    if (!source.roughness) {
      source.roughness = map(from.specular_highlight_texname, from.specular_highlight_texopt);
      source.roughness.inverted = !fromBlender_;
    }
    if (!source.metallic && fromBlender_) source.metallic = map(from.reflection_texname, from.reflection_texopt);

    for (const std::string& unused : {from.ambient_texname, from.specular_texname, from.displacement_texname,
                                      from.sheen_texname, fromBlender_ ? "" : from.reflection_texname}) {
      if (unused.empty() || unused == from.diffuse_texname) continue;
      report_.warn("material.unused-map",
                   fmt::format("material \"{}\": glTF has no place for the texture {}", name, unused));
    }
    return source;
  }

 private:
  float roughnessOf(const tinyobj::material_t& from) const {
    if (from.roughness > 0) return from.roughness;
    if (from.specular[0] + from.specular[1] + from.specular[2] == 0) return 1;
    return fromBlender_ ? 1 - std::sqrt(std::max(from.shininess, 0.0f) / 1000) : roughnessOfExponent(from.shininess);
  }

  SourceMap map(const std::string& reference, const tinyobj::texture_option_t& options) {
    if (reference.empty()) return {};
    const auto found = search_.find(reference);
    if (!found) {
      if (missing_.insert(reference).second) warnOfMissingTexture(reference, report_);
      return {};
    }
    SourceMap map{found->bytes, Path(found->uri).filename(), found->uri};
    const UvTransform transform{{options.origin_offset[0], 1 - options.scale[1] - options.origin_offset[1]},
                                0,
                                {options.scale[0], options.scale[1]}};
    if (transform != UvTransform()) map.transform = transform;
    if (options.clamp) map.sampler.wrapS = map.sampler.wrapT = Sampler::Wrap::Clamp;
    return map;
  }

  TextureSearch search_;
  Report& report_;
  bool fromBlender_ = false;
  std::map<std::string, int> indexOf_;
  std::vector<tinyobj::material_t> materials_;
  std::set<std::string> missing_;
};

}  // namespace

std::vector<SourceMaterial> readMaterials(std::span<const std::string> wanted, std::span<const std::string> libraries,
                                          const Path& model, Files& files, Report& report) {
  std::vector<Library> opened;
  for (const std::string& statement : libraries) {
    const std::vector<Path> paths = findLibraries(statement, model, files);
    if (paths.empty())
      report.warn("obj.missing-library", fmt::format("cannot find the material file \"{}\"", statement),
                  "Put it beside the model.");
    for (const Path& path : paths) opened.emplace_back(path, files, report);
  }

  std::vector<SourceMaterial> materials;
  std::vector<std::string> unknown;
  for (const std::string& name : wanted) {
    std::optional<SourceMaterial> source;
    for (size_t i = 0; i < opened.size() && !source; ++i) source = opened[i].find(name);
    if (!source) {
      if (!name.empty()) unknown.push_back(name);
      source.emplace().factors.baseColor = {0.8f, 0.8f, 0.8f, 1};
      source->factors.metallic = 0;
    }
    source->factors.name = name.empty() ? "default" : name;
    materials.push_back(std::move(*source));
  }
  if (!unknown.empty())
    report.warn("obj.missing-material", fmt::format("no material file defines {}; made them grey", listNames(unknown)));
  return materials;
}

}  // namespace smelt::obj
