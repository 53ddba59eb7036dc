#include "formats/common/far_texture_search.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "core/report.h"
#include "core/text.h"
#include "platform/error.h"

namespace smelt {
namespace {

/// A match of folders and name is seldom chance, so it is sought further up than a match of the name alone.
constexpr int kLevelsForPath = 8;
constexpr int kLevelsForName = 3;
constexpr size_t kMaxTextureFolders = 256;
/// Outside a build, which knows all its sources, each missing texture costs a look into every folder.
constexpr size_t kMaxProjectFolders = 512;

/// Folders far above a model may belong to someone else, and those that cannot be listed count as empty.
std::vector<Path> subfoldersOf(Files& files, const Path& folder) {
  std::vector<Path> folders;
  try {
    for (const FolderEntry& entry : files.subfolders(folder)) {
      if (!entry.isLink) folders.push_back(folder / entry.name);
    }
  } catch (const Error&) {
    return {};
  }
  return folders;
}

std::string foldedNameOf(const Path& path) { return foldCase(path.filename().text()); }

std::optional<Path> findByPathEnd(Files& files, const Path& base, const std::string& reference) {
  const std::vector<Path> folders = subfoldersOf(files, base);
  for (size_t start = 0, slash = 0; (slash = reference.find('/', start)) != std::string::npos; start = slash + 1) {
    const auto folder = std::ranges::find(folders, foldCase(reference.substr(start, slash - start)), foldedNameOf);
    if (folder == folders.end()) continue;
    if (std::optional<Path> file = files.find(*folder, reference.substr(slash + 1))) return file;
  }
  return std::nullopt;
}

/// How many of the last folders of `file` and `reference` have the same names.
int sharedFolders(Path file, Path reference) {
  int count = 0;
  for (;; ++count) {
    file = file.parent();
    reference = reference.parent();
    if (reference.filename().empty() || foldedNameOf(file) != foldedNameOf(reference)) return count;
  }
}

/// The files below the folders for textures in `base` that have the reference's stem, at most one from each folder.
std::vector<Path> namesakesBelow(Files& files, const Path& base, const Path& reference,
                                 std::span<const std::string_view> extensions) {
  std::vector<Path> folders = subfoldersOf(files, base);
  std::erase_if(folders, [](const Path& folder) { return !foldedNameOf(folder).starts_with("texture"); });
  std::vector<Path> found;
  for (size_t i = 0; i < std::min(folders.size(), kMaxTextureFolders); ++i) {
    std::optional<Path> file;
    if (std::ranges::count(extensions, extensionOf(reference)) > 0)
      file = files.find(folders[i], reference.filename().text());
    for (const std::string_view extension : extensions) {
      if (!file) file = files.find(folders[i], reference.stem().text() + std::string(extension));
    }
    if (file) found.push_back(*file);
    for (Path& folder : subfoldersOf(files, folders[i])) folders.push_back(std::move(folder));
  }
  return found;
}

// The folder that is as far up as it may read; or else the nearest that holds a project's own file.
Path projectAmong(Files& files, const std::vector<Path>& bases) {
  if (!files.allows(bases.back() / "..")) return bases.back();
  const auto found = std::ranges::find_if(bases, [&](const Path& base) {
    return files.exists(base / "smelt.json") || files.exists(base / "project.godot") ||
           files.exists(base / ".git/HEAD") || files.exists(base / "ProjectSettings/ProjectVersion.txt");
  });
  return found == bases.end() ? bases[0] : *found;
}

// What a build or an engine wrote holds copies of the sources.
bool holdsNoSources(const Path& folder) {
  constexpr std::string_view kNames[] = {"dist", "intermediate", "library", "node_modules", "saved", "temp"};
  return std::ranges::count(kNames, foldedNameOf(folder)) > 0 || stampOf(folder / "assets.manifest.json") ||
         stampOf(folder / ".smelt.building");
}

// None if they are too many to search.
std::vector<Path> sourceFoldersOf(Files& files, const Path& project) {
  std::vector<Path> folders{project};
  for (size_t i = 0; i < folders.size(); ++i) {
    for (Path& folder : subfoldersOf(files, folders[i])) {
      if (!holdsNoSources(folder)) folders.push_back(std::move(folder));
      if (folders.size() > kMaxProjectFolders) return {};
    }
  }
  return folders;
}

std::vector<Path> namesakesInProject(Files& files, const std::vector<Path>& bases, const Path& name) {
  if (std::optional<std::vector<Path>> sources = files.namesakeSources(name.text())) return std::move(*sources);
  std::vector<Path> found;
  for (const Path& folder : sourceFoldersOf(files, projectAmong(files, bases))) {
    ignoringErrors([&] {
      for (const FolderEntry& entry : files.namesakes(folder, {name})) {
        if (!entry.isFolder) found.push_back(folder / entry.name);
      }
    });
  }
  return found;
}

// One with the same extension outranks those in other formats.
std::optional<Path> onlyImageAmong(const std::vector<Path>& namesakes, const Path& name,
                                   std::span<const std::string_view> extensions) {
  std::array<std::vector<Path>, 2> found;
  for (const Path& file : namesakes) {
    if (std::ranges::count(extensions, extensionOf(file)) > 0)
      found[extensionOf(file) == extensionOf(name) ? 0 : 1].push_back(file);
  }
  const std::vector<Path>& best = found[found[0].empty() ? 1 : 0];
  return best.size() == 1 ? std::optional(best[0]) : std::nullopt;
}

}  // namespace

std::optional<Path> findFarTexture(Files& files, const Path& modelFolder, std::string_view reference,
                                   std::span<const std::string_view> extensions) {
  const std::string slashed = withForwardSlashes(std::string(reference));
  std::vector<Path> bases{modelFolder};
  while (std::cmp_less_equal(bases.size(), kLevelsForPath) && files.allows(bases.back() / ".."))
    bases.push_back(bases.back() / "..");

  for (const Path& base : bases) {
    if (std::optional<Path> file = findByPathEnd(files, base, slashed)) return file;
  }
  for (const Path& base : std::span(bases).first(std::min<size_t>(bases.size(), kLevelsForName + 1))) {
    std::vector<Path> found = namesakesBelow(files, base, slashed, extensions);
    if (found.empty()) continue;
    const auto likeness = [&](const Path& file) { return sharedFolders(file, slashed); };
    std::ranges::stable_sort(found, std::greater(), likeness);
    if (found.size() > 1 && likeness(found[0]) == likeness(found[1])) break;
    return found[0];
  }
  const Path name = Path(slashed).filename();
  return onlyImageAmong(namesakesInProject(files, bases, name), name, extensions);
}

}  // namespace smelt
