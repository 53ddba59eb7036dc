#include "importers/kept_names.h"

#include <algorithm>

#include "core/files.h"

namespace smelt {

bool keepsNames(const Source& source) {
  bool keepNames = false;
  source.settings.apply("", declareKeepNames(keepNames));
  return keepNames;
}

std::string keptNameOf(ImportContext& context, const Source& source, std::string_view extension,
                       std::span<const std::string_view> rivals) {
  const std::string own = extensionOf(source.path);
  if (own == extension || (own == ".jpeg" && extension == ".jpg")) return source.path;

  const Path file(source.file);
  std::vector<FolderEntry> namesakes;
  context.withFiles([&](Files& files) { namesakes = files.namesakes(file.parent(), {file.filename().text()}); });
  for (const FolderEntry& entry : namesakes) {
    if (std::ranges::count(rivals, extensionOf(entry.name)) == 0) continue;
    const std::string path = context.sourcePathOf(file.parent() / entry.name);
    if (!path.empty() && path != source.path) return source.path + std::string(extension);
  }
  return Path(source.path).withExtension().text() + std::string(extension);
}

}  // namespace smelt
