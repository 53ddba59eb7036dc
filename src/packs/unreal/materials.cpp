#include "packs/unreal/materials.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>
#include <glm/common.hpp>

#include "core/text.h"
#include "formats/common/material_builder.h"
#include "formats/unreal/texture.h"
#include "image/codec.h"
#include "image/pixels.h"
#include "image/resample.h"
#include "model/material.h"
#include "packs/unreal/wiring.h"
#include "platform/parallel.h"

namespace smelt::unreal {
namespace {

constexpr size_t kMaxAncestors = 32;
constexpr int kColorQuality = 90;
constexpr int kDataQuality = 95;

// An image to make: each of its channels is one of a texture's, or else white.
struct Recipe {
  enum class Role : uint8_t { Color, Normal, Data };
  using Channel = std::pair<std::string, int>;

  Role role = Role::Color;
  std::array<std::optional<Channel>, 4> channels;

  auto operator<=>(const Recipe&) const = default;
};

struct MadeImage {
  Bytes bytes;
  std::string name;
  Sampler sampler;
  Report report;
  std::string reading;  // the texture that it failed on, if it did
};

Recipe recipeOfRgb(const std::optional<Term>& map, Recipe::Role role) {
  Recipe recipe{role};
  for (int k = 0; k < 3 && map; ++k) recipe.channels[k] = {map->texture, map->channel.value_or(k)};
  return recipe;
}

std::optional<Recipe::Channel> channelOf(const Feed& feed) {
  return feed.map ? std::optional(Recipe::Channel(feed.map->texture, feed.map->channel.value_or(0))) : std::nullopt;
}

Sampler samplerOf(const TextureAsset& texture) {
  constexpr Sampler::Wrap kWraps[] = {Sampler::Wrap::Repeat, Sampler::Wrap::Clamp, Sampler::Wrap::Mirror};
  return {.wrapS = kWraps[static_cast<size_t>(texture.wrapS)],
          .wrapT = kWraps[static_cast<size_t>(texture.wrapT)],
          .magFilter = texture.nearest ? Sampler::kNearest : 0};
}

Image mixed(const Recipe& recipe, std::map<std::string, Image>& sources) {
  int width = 0;
  int height = 0;
  for (const auto& [path, source] : sources) {
    width = std::max(width, source.width);
    height = std::max(height, source.height);
  }
  Image image{width, height, Bytes(Image::kPixelBytes * width * height, 255)};
  for (size_t k = 0; k < Image::kPixelBytes; ++k) {
    if (!recipe.channels[k]) continue;
    Image& source = sources.at(recipe.channels[k]->first);
    if (source.width != width || source.height != height)
      source = resized(source, width, height, {.srgb = false, .weightByAlpha = false});
    const uint8_t* from = source.pixels.data() + recipe.channels[k]->second;
    for (size_t i = 0; i < image.pixels.size(); i += Image::kPixelBytes) image.pixels[i + k] = from[i];
  }
  return image;
}

class Dresser {
 public:
  Dresser(Model& model, const PackageFile& mesh, const Content& content, const UnrealOptions& options, Report& report)
      : model_(model), mesh_(mesh), content_(content), options_(options), report_(report) {}

  void dress(MaterialId id, const MaterialSlot& slot) {
    Material& material = model_.materials[id];
    std::vector<MaterialAsset> chain = chainOf(slot.material, material.name);
    chain.insert(chain.begin(), slot.instances.begin(), slot.instances.end());
    if (chain.empty()) return;
    Wiring wiring = wire(chain, {[&](const std::string& texture) { return content_.find(texture, mesh_).has_value(); },
                                 [&](const std::string& texture) { return isNormalMap(texture); }});
    for (const Feed& feed : wiring.feeds) settlePlaceholder(feed, material.name);
    setFactors(wiring, material);
    loseAbsentMaps(wiring);
    nameFormulas(wiring, material.name);
    if (wiring.ignoresVertexColors) setColorsAside(id);

    std::string unused;
    if (!wiring.unusedTextures.empty()) unused = "the textures " + listNames(wiring.unusedTextures, 32);
    if (!wiring.unusedParameters.empty())
      unused += (unused.empty() ? "the parameters " : "; the parameters ") + listNames(wiring.unusedParameters, 32);
    if (!unused.empty())
      report_.note("unreal.no-slot", fmt::format("material \"{}\": not in glTF: {}", material.name, unused));
    wirings_.emplace(id, std::move(wiring));
  }

  void makeImages() {
    std::map<Recipe, MadeImage> images;
    // Several maps may share an image. One that proves unreadable must not take the others along.
    for (size_t known = SIZE_MAX; std::exchange(known, lost_.size()) != lost_.size();) {
      requests_.clear();
      for (const auto& [id, wiring] : wirings_) requestMaps(withoutLostMaps(wiring), model_.materials[id]);
      makeRequested(images);
    }
    for (const auto& [recipe, uses] : requests_) place(images.at(recipe), uses);
  }

 private:
  // Where an image goes, and what a material has in its place until then.
  struct Use {
    TextureSlot* slot;
    Term map;
    std::function<void()> onPlaced;
  };

  struct Baking {
    Formula formula;
    Term frame;
    bool isColor = false;
  };

  std::vector<MaterialAsset> chainOf(std::string path, const std::string& name) {
    std::vector<MaterialAsset> chain;
    try {
      while (!path.empty() && chain.size() < kMaxAncestors) {
        const std::optional<PackageFile> found = content_.open(path, mesh_);
        if (!found && isEnginePath(path)) break;
        if (!found)
          throw Error("unreal.missing-material", "was not found", "Name the Content folder with --content-root.");
        chain.push_back(readMaterialAsset(found->package));
        path = chain.back().parent;
      }
    } catch (const Error& error) {
      report_.warn(error.code(),
                   fmt::format("material \"{}\" {}: {}: {}", name,
                               chain.empty() ? "stays grey" : "is wired by names alone", path, error.message().text),
                   error.message().advice);
    }
    return chain;
  }

  bool isNormalMap(const std::string& texture) const {
    bool is = false;
    ignoringErrors([&] {
      const std::optional<PackageFile> found = content_.open(texture, mesh_);
      is = found && readTextureAsset(found->package).isNormalMap();
    });
    return is;
  }

  // A factor is lost with the engine's texture that it multiplies.
  void settlePlaceholder(const Feed& feed, const std::string& material) {
    if (!feed.map || !isEnginePath(feed.map->texture) || feed.factor.value_or(glm::vec4(1)) == glm::vec4(1)) return;
    const std::string name = assetNameOf(feed.map->texture);
    report_.note("unreal.no-slot",
                 fmt::format("material \"{}\": not in glTF: the engine's texture {}, and its factor", material, name));
  }

  // No pack holds the engine's own textures, which are placeholders.
  void loseAbsentMaps(const Wiring& wiring) {
    for (const Feed& feed : wiring.feeds) {
      if (!feed.map || content_.find(feed.map->texture, mesh_)) continue;
      const std::string& path = feed.map->texture;
      if (!lost_.insert(path).second || isEnginePath(path)) continue;
      report_.warn("unreal.missing-texture",
                   fmt::format("left out the texture {}: {} was not found", assetNameOf(path), path),
                   "Name the Content folder with --content-root.");
    }
  }

  // From here on a formula goes by a path of its own, as a texture does.
  void nameFormulas(Wiring& wiring, const std::string& material) {
    constexpr std::string_view kSuffixes[kInputs] = {"color",  "metal", "rough", "occlusion",
                                                     "normal", "glow",  "alpha", "alpha"};
    for (size_t i = 0; i < kInputs; ++i) {
      Feed& feed = wiring.feeds[i];
      if (!feed.formula) continue;
      const std::string path = fmt::format("{}/{}_{}", formulas_.size(), material, kSuffixes[i]);
      const bool isColor = static_cast<Input>(i) == Input::BaseColor || static_cast<Input>(i) == Input::Emissive;
      formulas_.emplace(path, Baking{*std::exchange(feed.formula, {}), *feed.map, isColor});
      feed.map->texture = path;
    }
  }

  Wiring withoutLostMaps(Wiring wiring) const {
    for (Feed& feed : wiring.feeds) {
      if (feed.map && lost_.contains(feed.map->texture)) feed.map.reset();
    }
    return wiring;
  }

  static const Feed& colorOf(const Wiring& wiring) {
    const Feed& glow = wiring[Input::Emissive];
    return wiring.unlit && glow.factor ? glow : wiring[Input::BaseColor];
  }

  static const Feed& opacityOf(const Wiring& wiring) {
    return wiring[wiring.blendMode == "BLEND_Masked" ? Input::OpacityMask : Input::Opacity];
  }

  static glm::vec4 unitFactor(const Feed& feed) { return glm::clamp(feed.factor.value_or(glm::vec4(1)), 0.0f, 1.0f); }

  static void setGlow(const Feed& feed, Material& material) {
    const glm::vec3 glow = glm::max(glm::vec3(feed.factor.value_or(glm::vec4(0))), 0.0f);
    material.emissiveStrength = std::clamp(std::max({glow.r, glow.g, glow.b}), 1.0f, 1e6f);
    material.emissive = glm::min(glow / material.emissiveStrength, 1.0f);
  }

  // A factor that multiplies a map waits for the map: without it, it would make a surface white, metal or glowing.
  static void setFactors(const Wiring& wiring, Material& material) {
    const auto isAlone = [](const Feed& feed) { return feed.factor && !feed.map; };
    if (isAlone(colorOf(wiring))) material.baseColor = {glm::vec3(unitFactor(colorOf(wiring))), 1};
    material.metallic = isAlone(wiring[Input::Metallic]) ? unitFactor(wiring[Input::Metallic]).x : 0;
    material.roughness = isAlone(wiring[Input::Roughness]) ? unitFactor(wiring[Input::Roughness]).x : 0.5f;
    if (!wiring.unlit && isAlone(wiring[Input::Emissive])) setGlow(wiring[Input::Emissive], material);
    material.doubleSided = wiring.twoSided;
    material.unlit = wiring.unlit;
    if (wiring.blendMode.empty() || wiring.blendMode == "BLEND_Opaque") return;
    material.alphaMode = wiring.blendMode == "BLEND_Masked" ? AlphaMode::Mask : AlphaMode::Blend;
    if (material.alphaMode == AlphaMode::Mask && wiring.cutoff >= 0)
      material.alphaCutoff = std::min(wiring.cutoff, 1.0f);
    material.baseColor.a = unitFactor(opacityOf(wiring)).x;
  }

  void requestMaps(const Wiring& wiring, Material& material) {
    const Feed& color = colorOf(wiring);
    Recipe base = recipeOfRgb(color.map, Recipe::Role::Color);
    if (wiring.blendMode != "BLEND_Opaque") base.channels[3] = channelOf(opacityOf(wiring));
    if (color.map || base.channels[3]) {
      requests_[base].push_back(
          {&material.baseColorMap, color.map ? *color.map : *opacityOf(wiring).map, [&material, color] {
             if (color.map) material.baseColor = {glm::vec3(unitFactor(color)), material.baseColor.a};
           }});
    }
    if (wiring.unlit) return;
    if (const auto& map = wiring[Input::Normal].map)
      requests_[recipeOfRgb(map, Recipe::Role::Normal)].push_back({&material.normalMap, *map});
    if (const Feed& glow = wiring[Input::Emissive]; glow.map) {
      requests_[recipeOfRgb(glow.map, Recipe::Role::Color)].push_back(
          {&material.emissiveMap, *glow.map, [&material, glow] { setGlow(glow, material); }});
    }

    const Feed& rough = wiring[Input::Roughness];
    const Feed& metal = wiring[Input::Metallic];
    const Recipe packed{Recipe::Role::Data, {channelOf(wiring[Input::Occlusion]), channelOf(rough), channelOf(metal)}};
    if (const auto& map = wiring[Input::Occlusion].map) requests_[packed].push_back({&material.occlusionMap, *map});
    if (rough.map || metal.map) {
      requests_[packed].push_back(
          {&material.metallicRoughnessMap, rough.map ? *rough.map : *metal.map, [&material, rough, metal] {
             if (rough.map) material.roughness = unitFactor(rough).x;
             if (metal.map) material.metallic = unitFactor(metal).x;
           }});
    }
  }

  // glTF would multiply the base colour by them.
  void setColorsAside(MaterialId id) {
    for (Mesh& mesh : model_.meshes) {
      for (Primitive& primitive : mesh.primitives) {
        if (primitive.material != id || primitive.colors.empty()) continue;
        const std::vector<ColorSet> sets = std::exchange(primitive.colors, {});
        if (options_.asLevel) continue;  // no shader of the game's will read them from a batch
        NamedStream& stream = primitive.custom.emplace_back(NamedStream{"_COLOR_0", 4});
        for (const glm::vec4& color : sets[0].values)
          stream.values.insert(stream.values.end(), {color.r, color.g, color.b, color.a});
      }
    }
  }

  void makeRequested(std::map<Recipe, MadeImage>& images) {
    std::vector<std::pair<const Recipe*, MadeImage*>> jobs;
    for (const auto& [recipe, uses] : requests_) {
      if (const auto [image, isNew] = images.try_emplace(recipe); isNew)
        jobs.emplace_back(&image->first, &image->second);
    }
    parallelFor(jobs.size(), [&](size_t i) {
      MadeImage& made = *jobs[i].second;
      try {
        make(*jobs[i].first, made);
      } catch (const Error& error) {
        const std::string name = made.reading.empty() ? made.name : assetNameOf(made.reading);
        const std::string cause = error.message().text;
        made.report.warn(error.code(),
                         error.code() == kNoOodle ? "left out every texture, as " + cause
                                                  : fmt::format("left out the texture {}: {}", name, cause),
                         error.message().advice);
      }
    });
    for (const auto& [recipe, made] : jobs) {
      if (!made->reading.empty()) lost_.insert(made->reading);
      for (const Message& message : made->report.messages()) {
        if (std::ranges::count(report_.messages(), message) == 0) report_.add(message);
      }
    }
  }

  Image decode(const std::string& path, TextureAsset& settings, Report& report) const {
    const std::optional<PackageFile> found = content_.open(path, mesh_);
    if (!found) throw Error("unreal.missing-texture", path + " was moved, and is not in its new place");
    settings = readTextureAsset(found->package);
    Report decoding;
    Image image = decodeSource(settings, Oodle(options_.oodle), decoding);
    for (Message message : decoding.messages()) {
      message.text = fmt::format("texture {}: {}", assetNameOf(path), message.text);
      report.add(std::move(message));
    }
    return image;
  }

  Image bake(const Baking& baking, TextureAsset& settings, Report& report) const {
    std::map<std::string, FormulaSource> sources;
    for (const Term& term : baking.formula.textures()) {
      if (sources.contains(term.texture)) continue;
      TextureAsset own;
      Image image = decode(term.texture, own, report);
      sources[term.texture] = {std::move(image), !own.isData() && !own.isNormalMap()};
      if (term.texture == baking.frame.texture) settings = own;
    }
    return bakeFormula(baking.formula, baking.frame, sources, baking.isColor);
  }

  void make(const Recipe& recipe, MadeImage& made) const {
    std::map<std::string, Image> sources;
    TextureAsset settings;
    for (const auto& channel : recipe.channels) {
      if (!channel || sources.contains(channel->first)) continue;
      made.reading = channel->first;
      made.name += (made.name.empty() ? "" : "+") + assetNameOf(channel->first);
      sources[channel->first] = formulas_.contains(channel->first)
                                    ? bake(formulas_.at(channel->first), settings, made.report)
                                    : decode(channel->first, settings, made.report);
    }
    made.reading.clear();
    Image image = mixed(recipe, sources);
    sources.clear();
    const bool isColor = recipe.role == Recipe::Role::Color;
    if (recipe.role == Recipe::Role::Normal && options_.normalFlip && !settings.flipsGreen) invertGreen(image);
    if (const int longest = std::max(image.width, image.height); longest > options_.maxSize.value_or(longest)) {
      const auto side = [&](int64_t size) {
        return std::max<int>(1, (size * *options_.maxSize + longest / 2) / longest);
      };
      image = resized(
          image, side(image.width), side(image.height),
          {settings.nearest ? Filter::Nearest : Filter::Lanczos, isColor, isColor, settings.wrapS, settings.wrapT});
    }
    const bool exact = options_.lossless || settings.nearest || !isOpaque(image);
    made.bytes = exact ? encodePng(image) : encodeJpeg(image, isColor ? kColorQuality : kDataQuality);
    made.sampler = samplerOf(settings);
  }

  void place(MadeImage& made, const std::vector<Use>& uses) {
    if (made.bytes.empty()) return;
    ImageFile image{.mimeType = std::string(mimeTypeOf(*sniffImage(made.bytes))),
                    .bytes = share(std::move(made.bytes))};
    image.name = made.name;
    const TextureId texture =
        model_.textures.add({.image = model_.images.add(std::move(image)), .sampler = made.sampler});
    for (const Use& use : uses) {
      use.slot->texture = texture;
      use.slot->uvSet = std::min(use.map.uvSet, 7u);
      if (use.map.tiling != glm::vec2(1)) use.slot->transform = UvTransform{.scale = use.map.tiling};
      if (use.onPlaced) use.onPlaced();
    }
  }

  Model& model_;
  const PackageFile& mesh_;
  const Content& content_;
  const UnrealOptions& options_;
  Report& report_;
  std::map<MaterialId, Wiring> wirings_;
  std::map<Recipe, std::vector<Use>> requests_;
  std::map<std::string, Baking> formulas_;
  std::set<std::string> lost_;  // textures that are absent or unreadable
};

}  // namespace

void dressMaterials(Model& model, std::span<const MaterialSlot> slots, const PackageFile& mesh, const Content& content,
                    const UnrealOptions& options, Report& report) {
  Dresser dresser(model, mesh, content, options, report);
  std::set<MaterialId> used;
  for (const Mesh& each : model.meshes) {
    for (const Primitive& primitive : each.primitives) {
      if (primitive.material) used.insert(primitive.material);
    }
  }
  for (const MaterialId id : used) dresser.dress(id, slots[id.index]);
  dresser.makeImages();
  for (Mesh& each : model.meshes) {
    for (Primitive& primitive : each.primitives) {
      if (!primitive.material) continue;
      addMissingUvs(model.materials[primitive.material], primitive);
      // Further sets serve Unreal's lightmaps, which do not ship.
      size_t sets = options.asLevel ? 1 : primitive.uvs.size();
      forEachSlot(model.materials[primitive.material], [&](std::string_view, const TextureSlot& slot) {
        if (slot.texture) sets = std::max<size_t>(sets, slot.uvSet + 1);
      });
      primitive.uvs.resize(std::min(sets, primitive.uvs.size()));
    }
  }
}

}  // namespace smelt::unreal
