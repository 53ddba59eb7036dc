#include "packs/unreal/content.h"

#include <algorithm>

#include "formats/unreal/properties.h"

namespace smelt::unreal {
namespace {

constexpr int kMaxRedirections = 16;

struct MountedPath {
  std::string mount;  // "Game"
  Path below;         // "Props/Barrel.uasset"; empty if the path is malformed
};

MountedPath split(const std::string& path, std::string_view extension) {
  const size_t slash = path.find('/', 1);
  if (!path.starts_with('/') || slash == path.npos) return {};
  const Path below = path.substr(slash + 1).append(extension);
  if (below.isAbsolute() || std::ranges::count(below.steps(), "..")) return {};
  return {path.substr(1, slash - 1), below};
}

// Where a mount's folder may be, seen from one folder at or above the file that asks.
std::vector<Path> rootsAt(const Path& folder, const std::string& mount, bool isOwnMount) {
  std::vector<Path> roots;
  if (isOwnMount) roots.push_back(folder);
  if (mount == "Game") {
    roots.push_back(folder / "Content");
  } else {
    roots.push_back(folder / mount / "Content");
    roots.push_back(folder / "Plugins" / mount / "Content");
  }
  return roots;
}

}  // namespace

std::optional<Path> Content::find(const std::string& path, const PackageFile& from, std::string_view extension) const {
  const MountedPath wanted = split(path, extension);
  if (wanted.below.empty() || wanted.mount == "Script") return std::nullopt;
  const MountedPath own = split(from.package.path, extension);
  const bool isOwnMount = own.mount.empty() || own.mount == wanted.mount;
  if (root_ && (isOwnMount || wanted.mount == "Game")) {
    if (std::optional<Path> file = files_.find(*root_, wanted.below.text())) return file;
  }

  // From 5.1 on a package knows its own path, which still leads to its neighbours once the pack has been renamed.
  const Path start = absolutePath(from.file).normal().parent();
  if (own.mount == wanted.mount) {
    const Path relative = ("." / wanted.below).relativeTo(("." / own.below).parent());
    if (std::optional<Path> file = files_.find(start, relative.text())) return file->normal();
  }
  for (Path folder = start; !folder.withoutRoot().empty(); folder = folder.parent()) {
    for (const Path& root : rootsAt(folder, wanted.mount, isOwnMount)) {
      if (files_.exists(root / wanted.below)) return root / wanted.below;
    }
  }
  // Files that were picked out of a pack lie side by side.
  const std::optional<Path> beside = files_.find(start, wanted.below.filename().text());
  return isEnginePath(path) || (beside && beside->filename() == from.file.filename()) ? std::nullopt : beside;
}

std::optional<PackageFile> Content::open(const std::string& path, const PackageFile& from,
                                         std::string_view extension) const {
  std::optional<PackageFile> found;
  for (int step = 0; step < kMaxRedirections; ++step) {
    const std::optional<Path> file =
        found ? find(destinationOf(found->package), *found, extension) : find(path, from, extension);
    if (!file) return std::nullopt;
    found = read(*file);
    if (found->package.asset().className != "ObjectRedirector") return found;
  }
  throw damaged("it is one of a ring of redirectors").in(found->file);
}

PackageFile Content::read(const Path& file) const {
  return {file, inFile(file, [&] { return readPackage(files_.read(file)); })};
}

// Below Content/__ExternalActors__ a map has its own path again, and then two levels of folders that spread the files.
std::vector<Path> Content::externalActorsOf(const PackageFile& map) const {
  std::vector<Path> actors;
  if (map.package.versions.isUe4()) return actors;
  const Path own = absolutePath(map.file).normal().withExtension();
  for (Path folder = own.parent(); actors.empty() && !folder.withoutRoot().empty(); folder = folder.parent()) {
    const Path top = folder / "__ExternalActors__" / own.relativeTo(folder);
    for (const FolderEntry& first : files_.subfolders(top)) {
      for (const FolderEntry& second : files_.subfolders(top / first.name)) {
        const Path place = top / first.name / second.name;
        for (const FolderEntry& entry : files_.withExtension(place, ".uasset")) actors.push_back(place / entry.name);
      }
    }
  }
  std::ranges::sort(actors);
  return actors;
}

std::string destinationOf(const Package& redirector) {
  return redirector.packageOf(readObject(redirector, redirector.asset()).rest.read<ObjectRef>());
}

bool isEnginePath(std::string_view path) { return path.starts_with("/Engine/") || path.starts_with("/Interchange"); }

std::string assetNameOf(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

}  // namespace smelt::unreal
