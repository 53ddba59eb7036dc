#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "core/files.h"
#include "core/report.h"
#include "formats/unity/yaml.h"

namespace smelt::unity {

/// Whether it is one of the editor's own meshes, materials, shaders or textures, which no pack holds.
inline bool isBuiltIn(const Reference& asset) { return asset.guid.starts_with("0000000000000000"); }

constexpr std::string_view kIndexName = "unity-index.txt";

/// From GUID to path. A line of the file is a GUID, a tab and a path from the file's folder.
std::map<std::string, std::string> parseIndex(std::string_view text);

/// Remembers which `.meta` files lie below a folder, so that many models search it once. Thread-safe.
class MetaScans {
 public:
  struct Scan {
    std::map<std::string, Path> assets;  // by GUID
    std::vector<Path> folders;
  };

  /// Nearest folders first, and no more of them than `maxFolders`.
  const Scan& below(const Path& folder, size_t maxFolders);

 private:
  std::mutex mutex_;
  std::map<Path, Scan> scans_;
};

/// The pack around one source file: finds its assets by GUID, and reports on those that cannot be used.
class Assets {
 public:
  /// Without `index`, the nearest unity-index.txt above `source` is used. What that lacks is found by `.meta` files.
  Assets(const Path& source, const std::optional<Path>& index, Files& files, MetaScans& scans, Report& report);

  const Path& source() const { return source_; }
  /// The folder that holds Assets; empty if it is unknown.
  const Path& root() {
    locateRoot();
    return root_;
  }
  Files& files() { return files_; }
  Report& report() { return *report_; }

  /// Empty if the pack has no such asset. Unless `kind` is empty, reportMissing then names it as one of that kind.
  std::optional<Path> find(const std::string& guid, std::string_view kind);
  void reportMissing();

  /// The bytes of the `.meta` beside `asset`, or null.
  SharedBytes metaOf(const Path& asset);

  /// Runs `work`; an Error becomes a warning that names `asset`, and false.
  bool attempt(const Path& asset, const std::function<void()>& work);
  /// Runs `work`, and forgets whatever it reports.
  void quietly(const std::function<void()>& work);

  /// From the source's folder, for messages and image URIs.
  std::string relative(const Path& asset) const;
  /// As Unity shows it ("Assets/..."), if the project's root is known; else as `relative` does.
  std::string projectPath(const Path& asset);

 private:
  void locateRoot();
  std::optional<Path> search(const std::string& guid);

  Path source_;
  std::optional<Path> indexFile_;
  Files& files_;
  MetaScans& scans_;
  Report* report_;
  bool located_ = false;
  bool watchesFolders_ = false;
  Path root_;
  std::vector<Path> searched_;
  std::map<std::string, std::string> index_;
  std::map<std::string, std::optional<Path>> found_;
  std::map<std::string, std::set<std::string>> missing_;  // by kind
};

/// A name without its type prefix (M_, MI_, MAT_, SM_, PF_, ...), letter case, spaces and punctuation.
std::string coreName(std::string_view name);

}  // namespace smelt::unity
