#include "formats/fbx/textures.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <glm/trigonometric.hpp>

#include "core/encoding.h"
#include "core/limits.h"

namespace smelt::fbx {
namespace {

bool isTexture(const Object& object) { return object.kind == "Texture" || object.kind == "LayeredTexture"; }

// Textures and videos spell the field differently.
std::string_view absolutePath(const Object& object) {
  return object[object["FileName"] ? "FileName" : "Filename"].text();
}

bool hasContent(const Object& video) {
  return std::ranges::any_of(video["Content"].values, [](const Value& value) { return !value.bytes.empty(); });
}

Bytes contentOf(const Document& document, const Object& video) {
  Bytes bytes;
  for (const Value& part : video["Content"].values) {
    append(bytes, document.isBinary() ? copyOf(asBytes(part.bytes)) : decodeBase64(part.bytes).value_or(Bytes()));
  }
  return bytes;
}

// FBX turns and scales UVs about the bottom left, and glTF about the top left.
std::optional<UvTransform> transformOf(const Properties& texture) {
  const glm::dvec3 offset = texture.vector("Translation", glm::dvec3(0));
  const glm::dvec3 scale = texture.vector("Scaling", glm::dvec3(1));
  const double angle = glm::radians(texture.vector("Rotation", glm::dvec3(0)).z);
  const UvTransform transform{{offset.x - std::sin(angle) * scale.y, 1 - std::cos(angle) * scale.y - offset.y},
                              static_cast<float>(angle),
                              scale};
  return transform == UvTransform() ? std::nullopt : std::optional(transform);
}

}  // namespace

TextureReader::TextureReader(const Document& document, TextureSearch search, Report& report)
    : document_(document), search_(std::move(search)), report_(report) {
  for (const Object& object : document.objects()) {
    if (object.kind == "Video" && hasContent(object)) embedded_.emplace(absolutePath(object), &object);
  }
}

// Layered textures and shader nodes lead to further textures. The first that has a file stands for them all.
const Object* TextureReader::fileTextureOf(const Object& texture) {
  const Object* at = &texture;
  for (size_t depth = 0; depth < limits::kNesting; ++depth) {
    const auto below = [](const Connection& source) { return isTexture(*source.object); };
    const auto next = std::ranges::find_if(at->sources, below);
    const bool hasFile = !absolutePath(*at).empty() || !(*at)["RelativeFilename"].text().empty();
    if (hasFile || next == at->sources.end()) return at;
    if (std::ranges::count_if(at->sources, below) > 1 && reported_.insert(at).second) {
      report_.warn("fbx.layered-texture",
                   fmt::format("texture \"{}\" mixes several; kept only \"{}\"", at->name, next->object->name),
                   "Bake it into one image.");
    }
    at = next->object;
  }
  throw Error("fbx.cycle", fmt::format("texture \"{}\" is made from itself", at->name));
}

SourceMap TextureReader::load(const Object& texture) {
  const Object* video = texture.sourceOf("Video");
  std::vector<std::string> paths;
  for (const Object* owner : {&texture, video}) {
    if (!owner) continue;
    for (const std::string_view path : {(*owner)["RelativeFilename"].text(), absolutePath(*owner)}) {
      if (!fileNameOf(path).empty() && !std::ranges::count(paths, path)) paths.push_back(document_.decode(path));
    }
  }
  const std::string name = paths.empty() ? texture.name : std::string(fileNameOf(paths[0]));

  if (video && !hasContent(*video)) {
    const auto holder = embedded_.find(absolutePath(*video));
    video = holder == embedded_.end() || paths.empty() ? nullptr : holder->second;
  }
  if (video) {
    SharedBytes& bytes = contents_[video];
    if (!bytes) bytes = share(contentOf(document_, *video));
    return {bytes, name};
  }
  for (const std::string& path : paths) {
    if (const auto found = search_.find(path)) return {found->bytes, Path(found->uri).filename(), found->uri};
  }
  if (!missing_.insert(name).second) return {};
  if (paths.empty()) {
    report_.warn("fbx.skipped", fmt::format("skipped texture \"{}\", which has no image", name), "Bake it into one.");
  } else {
    warnOfMissingTexture(paths[0], report_);
  }
  return {};
}

SourceMap TextureReader::read(const Object& texture, std::span<const std::string_view> uvSets) {
  const Object& file = *fileTextureOf(texture);
  SourceMap map = load(file);
  const Properties& properties = file.properties;
  const auto set = std::ranges::find(uvSets, properties.text("UVSet"));
  map.uvSet = set == uvSets.end() ? 0 : static_cast<uint32_t>(set - uvSets.begin());
  map.transform = transformOf(properties);
  if (properties.integer("WrapModeU", 0) == 1) map.sampler.wrapS = Sampler::Wrap::Clamp;
  if (properties.integer("WrapModeV", 0) == 1) map.sampler.wrapT = Sampler::Wrap::Clamp;
  return map;
}

}  // namespace smelt::fbx
