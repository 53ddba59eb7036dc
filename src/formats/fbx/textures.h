#pragma once

#include <map>
#include <set>
#include <span>

#include "formats/common/material_builder.h"
#include "formats/common/texture_search.h"
#include "formats/fbx/document.h"

namespace smelt::fbx {

/// FBX scales and turns UVs about the bottom left, and glTF about the top left. Empty if nothing changes.
std::optional<UvTransform> fromBottomLeft(const glm::dvec2& offset, double angle, const glm::dvec2& scale);

/// Finds the image behind a texture object, inside the file or outside it.
class TextureReader {
 public:
  TextureReader(const Document& document, TextureSearch search, Report& report);

  /// Unused if the image is missing, which is reported once. `uvSets` names the mesh's UV sets.
  SourceMap read(const Object& texture, std::span<const std::string_view> uvSets);

 private:
  const Object* fileTextureOf(const Object& texture);
  SourceMap load(const Object& texture);

  const Document& document_;
  TextureSearch search_;
  Report& report_;
  std::map<std::string_view, const Object*> embedded_;  // by path: only the first video of a file holds its bytes
  std::map<const Object*, SharedBytes> contents_;
  std::set<std::string> missing_;
  std::set<const Object*> reported_;
};

}  // namespace smelt::fbx
