#include "formats/obj/materials.h"

#include <cmath>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "core/text.h"
#include "formats/common/legacy_names.h"
#include "formats/common/texture_search.h"
#include "formats/obj/mtl_text.h"
#include "formats/obj/statements.h"

namespace smelt::obj {
namespace {

constexpr glm::vec3 kGrey(0.8f);

Path folderOf(const Path& file) { return file.parent().empty() ? Path(".") : file.parent(); }

// "mtllib" takes several names, and names may hold spaces, so only the folder can tell which is meant.
std::vector<Path> findLibraries(const std::string& statement, const Path& model, Files& files) {
  const Path folder = folderOf(model);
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
  if (const auto twin = found.empty() ? find(model.stem().text() + ".mtl") : std::nullopt) found.push_back(*twin);
  return found;
}

bool namesTexture(std::string_view keyword) {
  return keyword.starts_with("map_") || keyword == "bump" || keyword == "decal" || keyword == "disp" ||
         keyword == "refl";
}

// "Tr" is transparency, but scanners' programs write "Tr 1" for opaque, and nobody exports a surface to be invisible.
float opacityOf(const MtlMaterial& material) {
  const float transparency = material.number("tr").value_or(0);
  return material.number("d").value_or(transparency < 1 ? 1 - transparency : 1);
}

class Library {
 public:
  Library(const Path& path, const Path& model, const std::string& encoding, Files& files, Report& report)
      : search_(files, path),
        report_(report),
        fromModel_(absolutePath(folderOf(path)).normal().relativeTo(absolutePath(folderOf(model)).normal())) {
    const std::string text = inFile(path, [&] { return fromLegacy(plainText(*files.read(path)), encoding); });
    fromBlender_ = text.starts_with("# Blender");
    materials_ = parseMtl(text);
  }

  std::optional<SourceMaterial> find(const std::string& name, const glm::vec3& defaultColor) {
    const auto found = materials_.find(name);
    if (found == materials_.end() || name.empty()) return std::nullopt;
    const MtlMaterial& from = found->second;
    SourceMaterial source;
    Material& factors = source.factors;
    factors.baseColor = {from.color("kd").value_or(defaultColor), opacityOf(from)};
    factors.metallic = from.number("pm").value_or(0);
    factors.roughness = roughnessOf(from);
    factors.emissive = from.color("ke").value_or(glm::vec3(0));
    addMaps(name, from, source);
    if (source.emissive && factors.emissive == glm::vec3(0)) factors.emissive = glm::vec3(1);
    return source;
  }

 private:
  float roughnessOf(const MtlMaterial& from) const {
    if (const float roughness = from.number("pr").value_or(0); roughness > 0) return roughness;
    if (from.color("ks").value_or(glm::vec3(0)) == glm::vec3(0)) return 1;
    const float exponent = from.number("ns").value_or(1);
    return fromBlender_ ? 1 - std::sqrt(std::max(exponent, 0.0f) / 1000) : roughnessOfExponent(exponent);
  }

  void addMaps(const std::string& name, MtlMaterial left, SourceMaterial& source) {
    std::set<std::string> taken{""};
    const auto take = [&](std::initializer_list<const char*> keywords) {
      for (const char* keyword : keywords) {
        const auto statement = left.arguments.extract(keyword);
        if (!statement) continue;
        MtlMap map = parseMap(statement.mapped());
        taken.insert(map.file);
        return map;
      }
      return MtlMap();
    };
    source.baseColor = load(take({"map_kd"}));
    source.opacity = load(take({"map_d"}));
    source.metallic = load(take({"map_pm"}));
    source.roughness = load(take({"map_pr"}));
    const MtlMap normal = take({"norm"});
    const MtlMap bump = take({"map_bump", "bump"});
    source.normal = load(normal);
    source.bump = load(bump);
    // Exporters write 0 for a strength that nobody set.
    if (const float strength = (source.normal ? normal : bump).bumpStrength; strength > 0)
      source.factors.normalMap.strength = strength;
    source.emissive = load(take({"map_ke"}));
    if (!source.roughness) {
      source.roughness = load(take({"map_ns"}));
      source.roughness.inverted = !fromBlender_;
    }
    if (!source.metallic && fromBlender_) source.metallic = load(take({"map_refl", "refl"}));

    for (const auto& [keyword, arguments] : left.arguments) {
      const std::string file = namesTexture(keyword) ? parseMap(arguments).file : "";
      if (!taken.insert(file).second) continue;
      report_.warn("material.unused-map",
                   fmt::format("material \"{}\": glTF has no place for the texture {}", name, file));
    }
  }

  SourceMap load(const MtlMap& from) {
    if (from.file.empty()) return {};
    const auto found = search_.find(from.file);
    if (!found) {
      if (missing_.insert(from.file).second) warnOfMissingTexture(from.file, report_);
      return {};
    }
    SourceMap map{found->bytes, Path(found->uri).filename(), (fromModel_ / found->uri).normal()};
    const UvTransform transform{{from.offset.x, 1 - from.scale.y - from.offset.y}, 0, from.scale};
    if (transform != UvTransform()) map.transform = transform;
    if (from.clamp) map.sampler.wrapS = map.sampler.wrapT = Sampler::Wrap::Clamp;
    return map;
  }

  TextureSearch search_;
  Report& report_;
  Path fromModel_;  // the library's folder
  bool fromBlender_ = false;
  std::map<std::string, MtlMaterial> materials_;
  std::set<std::string> missing_;
};

}  // namespace

std::vector<SourceMaterial> readMaterials(std::span<const std::string> wanted, std::span<const std::string> libraries,
                                          bool hasVertexColors, const Path& model, const std::string& encoding,
                                          Files& files, Report& report) {
  std::vector<Library> opened;
  for (const std::string& statement : libraries) {
    const std::vector<Path> paths = findLibraries(statement, model, files);
    if (paths.empty())
      report.warn("obj.missing-library", fmt::format("cannot find the material file \"{}\"", statement),
                  "Put it beside the model.");
    for (const Path& path : paths) opened.emplace_back(path, model, encoding, files, report);
  }

  const glm::vec3 defaultColor = hasVertexColors ? glm::vec3(1) : kGrey;
  std::vector<SourceMaterial> materials;
  std::vector<std::string> unknown;
  for (const std::string& name : wanted) {
    std::optional<SourceMaterial> source;
    for (size_t i = 0; i < opened.size() && !source; ++i) source = opened[i].find(name, defaultColor);
    if (!source) {
      if (!name.empty()) unknown.push_back(name);
      source.emplace().factors.baseColor = {defaultColor, 1};
      source->factors.metallic = 0;
    }
    source->factors.name = name.empty() ? "default" : name;
    materials.push_back(std::move(*source));
  }
  if (!unknown.empty())
    report.warn("obj.missing-material",
                fmt::format("no material file defines {}; made them plain", listNames(unknown)));
  return materials;
}

}  // namespace smelt::obj
