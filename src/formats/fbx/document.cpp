#include "formats/fbx/document.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "formats/common/legacy_names.h"
#include "platform/error.h"

namespace smelt::fbx {
namespace {

std::span<const Record> propertyList(const Record& owner) {
  const Record& list = owner["Properties70"];
  return list ? list.children : owner["Properties60"].children;
}

const Record* findEntry(std::span<const Record> entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, [](const Record& entry) { return entry.text(); });
  return found == entries.end() ? nullptr : &*found;
}

// All of a file's node attributes share one template, though it fits only the class that it is named for.
const Record* templateFor(const Object& object, const std::map<std::string_view, const Record*>& templates) {
  const auto found = templates.find(object.kind);
  if (found == templates.end()) return nullptr;
  return object.kind != "NodeAttribute" || found->second->text().ends_with(object.subtype) ? found->second : nullptr;
}

}  // namespace

Property propertyOf(const Record& entry) {
  // "P" has a name, two type names and flags before its values; the older "Property" has one type name.
  const size_t header = entry.name == "P" ? 4 : 3;
  return {entry.text(), entry.text(header - 1), std::span(entry.values).subspan(std::min(header, entry.values.size()))};
}

Properties::Properties(const Record& owner, const Record* defaults) : own_(propertyList(owner)) {
  if (defaults) defaults_ = propertyList(*defaults);
}

std::span<const Value> Properties::find(std::string_view name) const {
  const Record* entry = findEntry(own_, name);
  if (!entry) entry = findEntry(defaults_, name);
  return entry ? propertyOf(*entry).values : std::span<const Value>();
}

bool Properties::has(std::string_view name) const { return findEntry(own_, name) != nullptr; }

double Properties::real(std::string_view name, double fallback) const { return vector(name, glm::dvec3(fallback)).x; }

int64_t Properties::integer(std::string_view name, int64_t fallback) const {
  const std::span<const Value> values = find(name);
  return !values.empty() && values[0].isNumber() ? values[0].toInteger() : fallback;
}

std::string_view Properties::text(std::string_view name) const {
  const std::span<const Value> values = find(name);
  return !values.empty() && values[0].type == Value::Type::Text ? values[0].bytes : std::string_view();
}

glm::dvec3 Properties::vector(std::string_view name, const glm::dvec3& fallback) const {
  const std::span<const Value> values = find(name);
  glm::dvec3 result = fallback;
  for (int k = 0; k < 3 && !values.empty(); ++k) {
    const Value& value = values[std::min<size_t>(k, values.size() - 1)];
    if (value.isNumber() && std::isfinite(value.toReal())) result[k] = value.toReal();
  }
  return result;
}

std::vector<const Object*> Object::sourcesOf(std::string_view wantedKind, std::string_view wantedSubtype) const {
  std::vector<const Object*> found;
  for (const auto& [object, property] : sources) {
    if (property.empty() && object->kind == wantedKind && (wantedSubtype.empty() || object->subtype == wantedSubtype)) {
      found.push_back(object);
    }
  }
  return found;
}

const Object* Object::sourceOf(std::string_view wantedKind, std::string_view wantedSubtype) const {
  const std::vector<const Object*> found = sourcesOf(wantedKind, wantedSubtype);
  return found.empty() ? nullptr : found[0];
}

Document::Document(ByteView bytes, std::string encoding)
    : encoding_(std::move(encoding)), tree_(isBinaryFbx(bytes) ? readBinaryRecords(bytes) : readTextRecords(bytes)) {
  for (const std::string_view section : {"Objects", "Connections"}) {
    // A text file that is cut between two sections is still well formed.
    const bool cutAtName = !isBinary() && !root().children.empty() && &root()[section] == &root().children.back() &&
                           root()[section].children.empty();
    if (!root()[section] || cutAtName) {
      throw Error("fbx.truncated", fmt::format("the file has no \"{}\" section", section), "Copy or export it again.");
    }
  }
  settings_ = Properties(root()["GlobalSettings"] ? root()["GlobalSettings"] : root()["Objects"]["GlobalSettings"]);
  readObjects();
  readConnections();
}

bool Document::isFromBlender() const { return root()["FBXHeaderExtension"]["Creator"].text().starts_with("Blender"); }

const Object* Document::find(const Value& key) const { return lookUp(key); }

Object* Document::lookUp(const Value& key) const {
  if (key.isNumber()) {
    const auto found = byId_.find(key.toInteger());
    return found == byId_.end() ? nullptr : found->second;
  }
  const auto found = byName_.find(key.bytes);
  return found == byName_.end() ? nullptr : found->second;
}

std::string Document::decode(std::string_view text) const {
  if (isBinary()) return fromLegacy(std::string(text), encoding_);
  constexpr std::pair<std::string_view, char> kEscapes[] = {{"&quot;", '"'}, {"&cr;", '\r'}, {"&lf;", '\n'}};
  std::string plain;
  while (!text.empty()) {
    const auto escape =
        std::ranges::find_if(kEscapes, [&](const auto& entry) { return text.starts_with(entry.first); });
    const bool escaped = escape != std::end(kEscapes);
    plain += escaped ? escape->second : text[0];
    text.remove_prefix(escaped ? escape->first.size() : 1);
  }
  return fromLegacy(std::move(plain), encoding_);
}

// "Model::Hips" as text, "Hips\0\1Model" in binary.
std::string Document::nameIn(std::string_view qualified) const {
  if (isBinary()) return decode(qualified.substr(0, qualified.find(std::string_view("\0\1", 2))));
  const size_t colons = qualified.find("::");
  return decode(colons == qualified.npos ? qualified : qualified.substr(colons + 2));
}

void Document::readObjects() {
  std::map<std::string_view, const Record*> templates;
  for (const Record& type : root()["Definitions"].children) {
    if (type["PropertyTemplate"]) templates.emplace(type.text(), &type["PropertyTemplate"]);
  }
  for (const Record& record : root()["Objects"].children) {
    if (record.values.empty()) continue;
    const size_t nameAt = record.values[0].isNumber() ? 1 : 0;
    Object& object =
        objects_.emplace_back(Object{record.name, record.text(nameAt + 1), nameIn(record.text(nameAt)), &record});
    object.properties = Properties(record, templateFor(object, templates));
    if (nameAt == 0) byName_.emplace(record.text(), &object);
    // Id 0 is the scene's root.
    if (nameAt == 1 && record.integer() != 0) byId_.emplace(record.integer(), &object);
  }
}

void Document::readConnections() {
  std::set<std::pair<const Object*, const Object*>> deformed;
  for (const Record& record : root()["Connections"].children) {
    // "OO" joins two objects, and "OP" an object to a property. Those that start at a property drive nothing we read.
    if (record.values.size() < 3 || !record.text().starts_with('O')) continue;
    Object* source = lookUp(record.values[1]);
    Object* destination = lookUp(record.values[2]);
    if (!source || !destination) continue;
    // ZBrush connects a deformer twice. A material that is connected twice does fill two slots.
    if (source->kind == "Deformer" && !deformed.emplace(source, destination).second) continue;
    const std::string_view property = record.text() == "OP" ? record.text(3) : std::string_view();
    destination->sources.push_back({source, property});
    source->destinations.push_back({destination, property});
  }
}

}  // namespace smelt::fbx
