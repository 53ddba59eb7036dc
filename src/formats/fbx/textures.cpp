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
  const std::string_view path = object[object["FileName"] ? "FileName" : "Filename"].text();
  if (!path.empty()) return path;
  // The OSL and Arnold bitmaps of 3ds Max keep it among their parameters.
  for (const Record& entry : object.properties.entries()) {
    const std::string_view name = propertyOf(entry).name;
    if (name.ends_with("|Filename") || name.ends_with("|filename")) return object.properties.text(name);
  }
  return {};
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

// FBX scales UVs about one pivot, turns them about another, moves them, and at last may exchange U and V.
std::optional<UvTransform> transformOf(const Properties& texture) {
  const auto pair = [&](const char* name, double otherwise) {
    return glm::dvec2(texture.vector(name, glm::dvec3(otherwise)));
  };
  const glm::dvec2 scale = pair("Scaling", 1);
  const double angle = glm::radians(texture.vector("Rotation", glm::dvec3(0)).z);
  const glm::dvec2 turnPivot = pair("TextureRotationPivot", 0);
  const glm::dvec2 arm = pair("TextureScalingPivot", 0) * (1.0 - scale) - turnPivot;
  const glm::dvec2 offset =
      pair("Translation", 0) + turnPivot +
      glm::dvec2(std::cos(angle) * arm.x - std::sin(angle) * arm.y, std::sin(angle) * arm.x + std::cos(angle) * arm.y);
  if (texture.integer("UVSwap", 0) == 0) return fromBottomLeft(offset, angle, scale);
  // An exchange is a mirror and a quarter turn.
  return fromBottomLeft({offset.y, offset.x}, -glm::radians(90.0) - angle, {-scale.x, scale.y});
}

}  // namespace

std::optional<UvTransform> fromBottomLeft(const glm::dvec2& offset, double angle, const glm::dvec2& scale) {
  const UvTransform transform{{offset.x - std::sin(angle) * scale.y, 1 - std::cos(angle) * scale.y - offset.y},
                              static_cast<float>(angle),
                              scale};
  return transform == UvTransform() ? std::nullopt : std::optional(transform);
}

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
