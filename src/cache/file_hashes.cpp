#include "cache/file_hashes.h"

#include "platform/error.h"
#include "platform/open_folder.h"

namespace smelt {

std::optional<FileContent> FileHashes::contentOf(const Path& path) const {
  const std::optional<FileStamp> stamp = stampOf(path);
  if (!stamp) return std::nullopt;
  const std::optional<Known> known = table_.find(path);
  if (known && known->stamp == *stamp) return FileContent{known->digest, stamp->size};
  const bool settled = isSettled(*stamp);
  const Digest digest = sha256OfStream(streamOfFile(path));
  if (settled) table_.keep(path, {*stamp, digest});
  return FileContent{digest, stamp->size};
}

bool FileHashes::holds(const Dependency& dependency) {
  try {
    switch (dependency.kind) {
      case Dependency::Kind::Content:
        return dependency.digest != Digest() &&
               contentOf(dependency.path).value_or(FileContent()).digest == dependency.digest;
      case Dependency::Kind::Present: return isFileAsSpelt(dependency.path);
      case Dependency::Kind::Absent: return !isFileAsSpelt(dependency.path);
      case Dependency::Kind::Listing:
        return listings_.of(dependency.path.parent())->digestOf(dependency.path.filename()) == dependency.digest;
      case Dependency::Kind::Search: {
        const SourceSearch search = listings_.search(dependency.path.filename());
        return search.folder == dependency.path.parent() && search.digest() == dependency.digest;
      }
    }
  } catch (const Error&) {
    // The bake will meet the same error, and report it for its asset.
  }
  return false;
}

}  // namespace smelt
