#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/file_system.h"

/// Looking at many files quickly, which is all that a build does when nothing has changed.
namespace smelt {

class DiskFolder;

struct StampedEntry {
  std::string name;
  bool isFolder = false;
  bool isLink = false;
  FileStamp stamp;  // zero for a folder, a device or a link to nothing

  bool operator==(const StampedEntry&) const = default;
};

/// A folder whose path the system resolves once, and not again for each of its files. One that is missing is empty.
class OpenFolder {
 public:
  explicit OpenFolder(Path path);
  OpenFolder(const OpenFolder&) = delete;
  ~OpenFolder();

  /// By name. Throws if the folder may not be read. Without `stamps`, those may be left zero.
  std::vector<StampedEntry> list(bool stamps = true) const;
  /// Empty if nothing has that name.
  std::optional<StampedEntry> find(std::string name) const;

 private:
  Path path_;
  std::unique_ptr<DiskFolder> folder_;
};

/// Whether any later change to the file will give it another stamp. That is not so within the tick of the file
/// system's clock in which it was last changed.
bool isSettled(const FileStamp& stamp);

/// False for network and virtual-machine shares, which send no events for what another system writes to them.
bool sendsAllEvents(const Path& folder);

/// Whether somebody holds a FolderLock on it.
bool isLocked(const Path& folder);

}  // namespace smelt
