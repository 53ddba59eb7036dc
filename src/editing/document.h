#pragma once

#include <mutex>

#include "config/project.h"
#include "engine/asset.h"

namespace smelt {

/// A JSON merge patch, in which null takes a key away. A block that this empties goes too.
void applyPatch(Json& settings, const Json& patch);

/// One JSON file of a project that users also edit by hand.
class Document {
 public:
  /// Beside an asset. Both throw for a link that leaves the project.
  Document(const Project& project, const Source& asset, std::string_view suffix);
  Document(const Project& project, std::string shownAs, Path file);

  /// An empty object if there is no file.
  Json read() const;
  /// Also if it is not JSON. A file of a later release is still refused.
  Json readOrEmpty() const;
  /// Keeps the order of the keys, leaves the file alone if nothing changes, and removes it for an empty object.
  void write(const Json& json) const;

  const std::string name;
  /// Held from reading any document until it is written.
  static inline std::mutex editing;

 private:
  Path file_;
  std::optional<std::string> text_;
};

}  // namespace smelt
