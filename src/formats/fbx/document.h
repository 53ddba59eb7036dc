#pragma once

#include <deque>
#include <span>
#include <string>
#include <unordered_map>

#include <glm/vec3.hpp>

#include "formats/fbx/records.h"

/// The second stage: records become objects with properties, joined by connections.
namespace smelt::fbx {

/// A typed value in a "Properties70" or "Properties60" list.
struct Property {
  std::string_view name;
  std::string_view flags;  // holds 'U' if an artist added the property
  std::span<const Value> values;
};

Property propertyOf(const Record& entry);

/// An object's own properties, over the template of its type.
class Properties {
 public:
  Properties() = default;
  explicit Properties(const Record& owner, const Record* defaults = nullptr);

  /// Empty if there is no such property, or it has no value.
  std::span<const Value> find(std::string_view name) const;
  /// Whether the object itself has the property, even one without a value.
  bool has(std::string_view name) const;
  std::span<const Record> entries() const { return own_; }

  double real(std::string_view name, double fallback) const;
  int64_t integer(std::string_view name, int64_t fallback) const;
  std::string_view text(std::string_view name) const;
  /// A single number fills all three components.
  glm::dvec3 vector(std::string_view name, const glm::dvec3& fallback) const;

 private:
  std::span<const Record> own_;
  std::span<const Record> defaults_;
};

struct Object;

struct Connection {
  const Object* object = nullptr;
  std::string_view property;  // of the destination; empty if the connection is to the object as a whole
};

struct Object {
  std::string_view kind;     // "Model", "Geometry", "Deformer"
  std::string_view subtype;  // "LimbNode", "Mesh", "Skin"
  std::string name;
  const Record* record = nullptr;
  Properties properties;
  std::vector<Connection> sources;  // in file order: a node's children and materials, a skin's clusters
  std::vector<Connection> destinations;

  const Record& operator[](std::string_view childName) const { return (*record)[childName]; }

  /// The sources of that kind, and subtype if one is given, that connect to the whole object.
  std::vector<const Object*> sourcesOf(std::string_view wantedKind, std::string_view wantedSubtype = {}) const;
  /// The first of those, or null.
  const Object* sourceOf(std::string_view wantedKind, std::string_view wantedSubtype = {}) const;
};

class Document {
 public:
  /// `bytes` must outlive the document. `encoding` is that of the strings that are not UTF-8.
  explicit Document(ByteView bytes, std::string encoding = {});
  Document(const Document&) = delete;

  const Record& root() const { return tree_.root; }
  int version() const { return tree_.version; }
  bool isBinary() const { return tree_.binary; }
  /// Blender gives some standard fields a meaning of its own.
  bool isFromBlender() const;

  /// In file order.
  const std::deque<Object>& objects() const { return objects_; }
  const Properties& settings() const { return settings_; }
  /// The object that an id, or in version 6100 a name, stands for; or null.
  const Object* find(const Value& key) const;

  /// A string as UTF-8, if its encoding is known, and with the escapes of a text file undone.
  std::string decode(std::string_view text) const;

 private:
  void readObjects();
  void readConnections();
  Object* lookUp(const Value& key) const;
  std::string nameIn(std::string_view qualified) const;

  std::string encoding_;
  RecordTree tree_;
  std::deque<Object> objects_;
  Properties settings_;
  std::unordered_map<int64_t, Object*> byId_;
  std::unordered_map<std::string_view, Object*> byName_;
};

}  // namespace smelt::fbx
