#include "formats/gltf/document.h"

#include <algorithm>

#include "core/json.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/marks.h"

namespace smelt::gltf {
namespace {

// Extensions nest, as a texture transform does inside a clearcoat, and each must be declared.
void declareNested(const Json& json, std::set<std::string>& used) {
  if (!json.is_structured()) return;
  for (const auto& item : json.items()) {
    if (item.key() == "extras") continue;
    if (item.key() == "extensions" && item.value().is_object()) {
      for (const auto& nested : item.value().items()) used.insert(nested.key());
    }
    declareNested(item.value(), used);
  }
}

}  // namespace

Json Document::object(const Element& element) {
  Json json = Json::object();
  if (!element.name.empty()) json["name"] = element.name;
  if (!element.extras.empty()) json["extras"] = parseJson(element.extras);
  for (const Extension& extension : element.extensions) {
    if (extension.name == kComponentTypeMark || extension.name == kRequiredMark) continue;
    declareNested(extend(json, extension.name, extension.required) = writeExtension(extension), used);
  }
  return json;
}

Json& Document::extend(Json& object, std::string_view name, bool isRequired) {
  used.emplace(name);
  if (isRequired) required.emplace(name);
  return object["extensions"][name];
}

void setUnlessDefault(Json& object, const char* key, std::span<const float> value, std::span<const float> fallback) {
  if (!std::ranges::equal(value, fallback))
    object[key] = value.size() == 1 ? shortFloats(value)[0] : shortFloats(value);
}

}  // namespace smelt::gltf
