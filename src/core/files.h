#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/hash.h"
#include "platform/bytes.h"
#include "platform/file_system.h"

namespace smelt {

/// One fact about the file system that a bake relied on.
struct Dependency {
  enum class Kind : uint8_t { Content, Present, Absent, Listing, Search };

  Kind kind = Kind::Content;
  Path path;      // for a listing or a search, the folder and a pattern; see core/listings.h
  Digest digest;  // of the content, or of the names found; zero for content that was refused

  bool operator==(const Dependency&) const = default;
};

class Listings;

/// The door through which all input comes. Thread-safe.
class Files {
 public:
  /// Reads anywhere and records nothing, as a one-off command does.
  Files() = default;
  /// Records each look, and reads only below `root`, links included. With `listings`, as in a build, looks at a folder
  /// are shared, and `root` must be free of links.
  explicit Files(const Path& root, Listings* listings = nullptr);

  /// Throws if the file is missing, unreadable, outside the root or a Git LFS pointer.
  SharedBytes read(const Path& path);
  /// Whether a regular file is there. False outside the root.
  bool exists(const Path& path);
  /// The entries of a folder that have the stem of one of `names`, in any letter case: "Rock.png" and "rock" for
  /// "rock.tga". Empty if the folder is missing or outside the root.
  std::vector<FolderEntry> namesakes(const Path& folder, const std::vector<std::string>& names);
  /// The entries with an extension such as ".meta".
  std::vector<FolderEntry> withExtension(const Path& folder, const std::string& extension);
  std::vector<FolderEntry> subfolders(const Path& folder);
  /// The sources of a build that have the stem of `name`, in whatever folder. Nothing outside a build.
  std::optional<std::vector<Path>> namesakeSources(std::string_view name);

  /// Finds `relative` below `folder` as Windows and macOS would: whatever its slashes, letter case or Unicode form.
  std::optional<Path> find(const Path& folder, std::string_view relative);

  /// Whether `path` may be read at all.
  bool allows(const Path& path);

  /// Records that only the presence of a file that was read matters to the result, and not its content.
  void ignoreContent(const Path& path);

  /// In path order.
  std::vector<Dependency> dependencies() const;

 private:
  std::vector<FolderEntry> matching(const Path& folder, const std::vector<std::string>& patterns);
  void record(Dependency::Kind kind, const Path& path, const Digest& digest = {});

  std::optional<Path> root_;
  Listings* listings_ = nullptr;
  mutable std::mutex mutex_;
  std::map<std::pair<Path, Dependency::Kind>, Digest> record_;
};

/// Whether a regular file is there, and the last `steps` of its path have the letter case that they have on the disk.
/// Results would otherwise differ between systems.
bool isFileAsSpelt(const Path& path, size_t steps = SIZE_MAX);

constexpr size_t kMaxLfsPointerBytes = 1024;

/// Throws if `bytes` are the small text that Git LFS leaves in place of a file.
void rejectLfsPointer(ByteView bytes);

}  // namespace smelt
