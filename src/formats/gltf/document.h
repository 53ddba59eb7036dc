#pragma once

#include <set>
#include <span>
#include <string>

#include "core/json_fwd.h"
#include "formats/gltf/binary_builder.h"
#include "model/model.h"

namespace smelt::gltf {

/// What the writers of a file's parts share.
struct Document {
  const Model& model;
  BinaryBuilder builder;
  std::set<MeshId> separateMeshes = {};
  std::set<std::string> used = {};
  std::set<std::string> required = {};

  /// An object with the element's name, extras and extensions.
  Json object(const Element& element);
  /// The place in `object` for an extension, which is thereby declared.
  Json& extend(Json& object, std::string_view name, bool isRequired = false);
};

/// Sets a number or a vector, unless it has glTF's default.
void setUnlessDefault(Json& object, const char* key, std::span<const float> value, std::span<const float> fallback);
template <class T>
void setUnless(Json& object, const char* key, const T& value, const T& fallback) {
  constexpr size_t kCount = sizeof(T) / sizeof(float);
  setUnlessDefault(object, key, {reinterpret_cast<const float*>(&value), kCount},
                   {reinterpret_cast<const float*>(&fallback), kCount});
}

/// Each adds its top-level lists to `root`.
void writeMeshes(Document& document, Json& root);
void writeMaterials(Document& document, Json& root);
void writeScenes(Document& document, Json& root);
void writeClips(Document& document, Json& root);

}  // namespace smelt::gltf
