#pragma once

#include <map>
#include <mutex>

#include "platform/disk.h"

namespace smelt {

/// A disk in memory, for commands that take and return bytes. Its working folder is its root. Thread-safe.
class MemoryDisk : public Disk {
 public:
  /// Adds a file whose bytes are fetched when they are first needed, under the disk's lock. No bytes mean an error.
  void add(const Path& path, std::function<std::optional<Bytes>()> fetch);
  /// Visits each file that has been written, by its path below the root.
  void forEachWritten(const std::function<void(const std::string& path, ByteView bytes)>& visit);

  int status(const Path& path, bool followsLinks, FileStatus& status) override;
  int open(const Path& path, DiskFile::Access access, std::unique_ptr<DiskFile>& file) override;
  std::unique_ptr<DiskFolder> openFolder(const Path& path) override;
  int rename(const Path& from, const Path& to, bool replaces) override;
  int remove(const Path& path) override;
  int makeFolder(const Path& path) override;
  int resolve(const Path& path, Path& real) override;
  Path absolute(const Path& path) override { return Path("/") / path; }
  bool isWritable(const Path&) override { return true; }
  int lockFolder(const Path&, FolderLock::Mode, bool, std::unique_ptr<DiskLock>&) override { return 0; }
  bool mayIgnoreCase() const override { return false; }

 private:
  class OpenNode;
  class Listing;

  struct Node {
    bool isFolder = false;
    uint64_t number = 0;
    int64_t writes = 0;
    Bytes bytes = {};
    std::function<std::optional<Bytes>()> fetch = {};
  };

  std::shared_ptr<Node> find(const std::string& key);
  int insert(const std::string& key, bool isFolder);
  static int describe(Node& node, FileStatus& status);

  std::recursive_mutex mutex_;
  std::map<std::string, std::shared_ptr<Node>> nodes_{{"", std::make_shared<Node>(Node{true, 1})}};
  uint64_t lastNumber_ = 1;
};

}  // namespace smelt
