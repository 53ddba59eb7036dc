#pragma once

#include <optional>
#include <string>

#include "core/files.h"
#include "formats/unreal/package.h"

namespace smelt::unreal {

struct PackageFile {
  Path file;
  Package package;
};

/// Finds the packages that others name by paths such as "/Game/Props/Barrel". Nothing on disk marks the folder that
/// is /Game/, or a plugin's /Name/, so it is looked for from the file that asks.
class Content {
 public:
  Content(Files& files, std::optional<std::string> root) : files_(files), root_(std::move(root)) {}

  std::optional<Path> find(const std::string& path, const PackageFile& from,
                           std::string_view extension = ".uasset") const;

  /// Follows the redirectors that renames leave. Empty if there is no such file; throws if it cannot be read.
  std::optional<PackageFile> open(const std::string& path, const PackageFile& from,
                                  std::string_view extension = ".uasset") const;

  PackageFile read(const Path& file) const;

  /// The files in which a map keeps one actor each, in the order of their paths.
  std::vector<Path> externalActorsOf(const PackageFile& map) const;

 private:
  Files& files_;
  std::optional<std::string> root_;
};

/// Where a redirector leads.
std::string destinationOf(const Package& redirector);

/// Whether the path is one of the engine's own assets, which no pack holds.
bool isEnginePath(std::string_view path);

/// "Barrel" for "/Game/Props/Barrel".
std::string assetNameOf(std::string_view path);

}  // namespace smelt::unreal
