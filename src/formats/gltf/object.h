#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/json_fwd.h"
#include "model/element.h"
#include "model/id.h"

namespace smelt::gltf {

/// A JSON object of the file, which knows its place: a member of the wrong type is an Error that names it.
/// An absent object has no members, and null counts as absent.
class Object {
 public:
  Object() = default;
  Object(const Json* json, std::string place);

  explicit operator bool() const { return json_ != nullptr; }
  const std::string& place() const { return place_; }
  [[noreturn]] void reject(std::string_view key, std::string_view fault) const;

  bool has(std::string_view key) const { return find(key) != nullptr; }
  std::vector<std::string> keys() const;

  Object object(std::string_view key) const;
  Object extension(std::string_view name) const { return object("extensions").object(name); }
  std::vector<Object> objects(std::string_view key) const;

  bool flag(std::string_view key) const;
  std::string_view text(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;
  /// The position of the member's text among `names`.
  size_t choice(std::string_view key, std::span<const std::string_view> names) const;
  float number(std::string_view key, float fallback) const;
  /// A whole number that is not negative. Without a fallback it is required.
  size_t whole(std::string_view key, std::optional<size_t> fallback = std::nullopt) const;
  std::vector<double> numbers(std::string_view key) const;
  /// Fills a vector or quaternion if the member is there.
  template <class Vector>
  void read(std::string_view key, Vector& vector) const {
    readFloats(key, {&vector[0], sizeof(Vector) / sizeof(float)});
  }

  template <class T>
  Id<T> id(std::string_view key) const {
    return Id<T>(index(key));
  }
  template <class T>
  std::vector<Id<T>> ids(std::string_view key) const {
    const std::vector<uint32_t> all = indices(key);
    return {all.begin(), all.end()};
  }

  /// Reads the name, the extras and every extension that is not among `typed`.
  void readElement(Element& element, std::initializer_list<std::string_view> typed = {}) const;

  /// Takes the morph names out of a mesh's extras, if they hold `count` of them.
  static std::vector<std::string> takeTargetNames(std::string& extras, size_t count);

 private:
  const Json* find(std::string_view key) const;
  const Json* findList(std::string_view key) const;
  std::string placeOf(std::string_view key) const;
  void readFloats(std::string_view key, std::span<float> values) const;
  uint32_t index(std::string_view key) const;
  std::vector<uint32_t> indices(std::string_view key) const;

  const Json* json_ = nullptr;
  std::string place_;
};

}  // namespace smelt::gltf
