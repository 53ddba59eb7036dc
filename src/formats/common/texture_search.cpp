#include "formats/common/texture_search.h"

#include <algorithm>

#include "core/text.h"
#include "formats/common/far_texture_search.h"
#include "formats/common/legacy_names.h"
#include "platform/error.h"

namespace smelt {
namespace {

constexpr std::string_view kFolderNames[] = {"textures", "texture",      "tex",      "maps",
                                             "images",   "sourceimages", "materials"};
// Best first, where one texture is there in several formats.
constexpr std::string_view kExtensions[] = {".png",  ".tga", ".tif",  ".tiff", ".bmp",
                                            ".webp", ".jpg", ".jpeg", ".psd",  ".gif"};

Path folderOf(const Path& file) { return file.parent().empty() ? Path(".") : file.parent(); }

}  // namespace

std::string_view fileNameOf(std::string_view reference) { return reference.substr(reference.find_last_of("/\\") + 1); }

void warnOfMissingTexture(std::string_view reference, Report& report) {
  if (!isUtf8(reference)) {
    report.warn("texture.missing",
                "cannot find the texture \"" + escapeLegacy(std::string(reference)) + "\", whose name is not UTF-8",
                "Name its code page with --encoding, or with `encoding` in the sidecar.");
    return;
  }
  report.warn("texture.missing", "cannot find the texture \"" + std::string(reference) + "\"",
              "Put it beside the model, or in a folder named textures.");
}

std::optional<TextureSearch::Found> TextureSearch::find(std::string_view reference) {
  const std::optional<Path> path = locate(reference);
  if (!path) return std::nullopt;
  SharedBytes& bytes = read_[path->normal()];
  if (!bytes) bytes = inFile(path->normal(), [&] { return files_.read(*path); });
  return Found{path->normal().relativeTo(folderOf(model_).normal()), bytes};
}

std::optional<Path> TextureSearch::locate(std::string_view reference) {
  const Path name(fileNameOf(reference));
  if (name.empty()) return std::nullopt;
  const bool readable = std::ranges::count(kExtensions, extensionOf(name)) > 0;

  std::optional<Path> exact;
  for (std::string_view tail = reference; !exact;) {
    if (!tail.starts_with('\\') && !Path(tail).isAbsolute()) exact = files_.find(folderOf(model_), tail);
    const size_t slash = tail.find_first_of("/\\");
    if (slash == tail.npos) break;
    tail.remove_prefix(slash + 1);
  }
  if (exact && readable) return exact;

  if (std::optional<Path> found = findNamesake(name)) return found;
  if (!exact && Path(reference).isAbsolute() && !Path(reference).isOnShare() && files_.exists(reference))
    return reference;
  const std::optional<Path> farAway = findFarTexture(files_, folderOf(model_), reference, kExtensions);
  return farAway ? farAway : exact;
}

const std::vector<Path>& TextureSearch::folders() {
  if (!folders_.empty()) return folders_;
  const Path folder = folderOf(model_);
  std::vector<std::string> names(std::begin(kFolderNames), std::end(kFolderNames));
  names.push_back(foldCase(model_.stem().text() + ".fbm"));
  folders_.push_back(folder);
  for (const Path& base : {folder, folder / ".."}) {
    for (const FolderEntry& entry : files_.namesakes(base, names)) {
      if (entry.isFolder && std::ranges::count(names, foldCase(entry.name))) folders_.push_back(base / entry.name);
    }
  }
  return folders_;
}

std::optional<Path> TextureSearch::findNamesake(const Path& name) {
  std::optional<Path> otherFormat;
  for (const Path& folder : folders()) {
    const std::vector<FolderEntry> entries = files_.namesakes(folder, {name});
    for (const std::string_view extension : kExtensions) {
      for (const FolderEntry& entry : entries) {
        if (entry.isFolder || extensionOf(entry.name) != extension) continue;
        if (extension == extensionOf(name)) return folder / entry.name;
        if (!otherFormat) otherFormat = folder / entry.name;
      }
    }
  }
  return otherFormat;
}

}  // namespace smelt
