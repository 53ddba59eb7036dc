#include "editing/document.h"

#include "core/decode_text.h"
#include "core/json.h"

namespace smelt {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson inOrderOf(const OrderedJson& old, const Json& json) {
  if (Json::parse(old.dump()) == json) return old;
  if (!json.is_structured()) return OrderedJson::parse(toText(json));
  OrderedJson ordered = json.is_array() ? OrderedJson::array() : OrderedJson::object();
  for (size_t i = 0; json.is_array() && i < json.size(); ++i)
    ordered.push_back(inOrderOf(old.is_array() && i < old.size() ? old[i] : OrderedJson(), json[i]));
  if (json.is_array()) return ordered;
  // A new object starts with the keys that say what it is.
  const OrderedJson order =
      old.is_object() ? old : OrderedJson{{"version", nullptr}, {"id", nullptr}, {"match", nullptr}};
  for (const auto& item : order.items()) {
    if (json.contains(item.key())) ordered[item.key()] = inOrderOf(item.value(), json[item.key()]);
  }
  for (const auto& item : json.items()) {
    if (!ordered.contains(item.key())) ordered[item.key()] = inOrderOf({}, item.value());
  }
  return ordered;
}

}  // namespace

void applyPatch(Json& settings, const Json& patch) {
  if (!patch.is_object()) throw Error("settings.invalid", "the changes must be an object");
  settings.merge_patch(patch);
  for (const auto& item : patch.items()) {
    if (settings.value(item.key(), Json()) == Json::object()) settings.erase(item.key());
  }
}

Document::Document(const Project& project, const Source& asset, std::string_view suffix)
    : Document(project, asset.name() + std::string(suffix), asset.file + std::string(suffix)) {}

Document::Document(const Project& project, std::string shownAs, Path file)
    : name(std::move(shownAs)), file_(std::move(file)) {
  if (!Files(project.root).allows(file_))
    throw Error("file.outside-project", "is a link that leaves the project").in(name);
  if (stampOf(file_)) text_ = inFile(name, [&] { return decodeText(readFile(file_)); });
}

Json Document::read() const {
  return text_ ? inFile(name, [&] { return parseDocument(asBytes(*text_), kSidecarVersion); }) : Json::object();
}

Json Document::readOrEmpty() const {
  try {
    return read();
  } catch (const Error& error) {
    if (error.code() == "settings.newer-version") throw;
    return Json::object();
  }
}

void Document::write(const Json& json) const {
  const Json old = readOrEmpty();
  if (json == old && (text_ || json.empty())) return;
  if (json.empty()) return void(removeFile(file_));
  const OrderedJson order = old.empty() ? OrderedJson() : OrderedJson::parse(text_.value_or("{}"));
  // Through a link, not over it.
  writeFile(realPath(file_), asBytes(inOrderOf(order, json).dump(2) + '\n'));
}

}  // namespace smelt
