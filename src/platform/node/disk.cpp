#include "platform/disk.h"

#include <chrono>
#include <utility>

#include "platform/node/host.h"
#include "platform/process.h"

namespace smelt {
namespace {

using nlohmann::json;
using node::callHost;

// JSON's numbers would round them.
template <class Integer>
Integer integerIn(const json& text) {
  return json::parse(text.get_ref<const std::string&>()).get<Integer>();
}

FileStatus statusIn(const json& fields) {
  return {fields[0].get<FileStatus::Kind>(),
          {integerIn<uint64_t>(fields[1]), integerIn<uint64_t>(fields[2]), integerIn<int64_t>(fields[3]),
           integerIn<int64_t>(fields[4])},
          integerIn<uint64_t>(fields[5])};
}

int takeStatus(const node::HostReply& reply, FileStatus& status) {
  if (!reply.failure) status = statusIn(reply.value);
  return reply.failure;
}

int takeCount(const node::HostReply& reply, size_t& count) {
  count = reply.failure ? 0 : reply.value.get<size_t>();
  return reply.failure;
}

class NodeLock : public DiskLock {
 public:
  explicit NodeLock(json claim) : claim_(std::move(claim)) {}
  NodeLock(const NodeLock&) = delete;
  ~NodeLock() override { callHost("remove", {claim_}); }

 private:
  json claim_;
};

class NodeFile : public DiskFile {
 public:
  NodeFile(Path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
  NodeFile(const NodeFile&) = delete;
  ~NodeFile() override {
    if (descriptor_ >= 0) callHost("close", {descriptor_});
  }

  int status(FileStatus& status) override { return takeStatus(callHost("statusOfOpen", {descriptor_}), status); }
  int read(uint64_t offset, std::span<uint8_t> bytes, size_t& count) override {
    return takeCount(callHost("read", {descriptor_, offset}, bytes), count);
  }
  int write(uint64_t offset, ByteView bytes, size_t& count) override {
    return takeCount(callHost("write", {descriptor_, offset}, bytes), count);
  }
  int resize(uint64_t size) override { return callHost("resize", {descriptor_, size}).failure; }
  int setLocked(bool locked) override {
    lock_.reset();
    return locked ? systemDisk().lockFolder(path_, FolderLock::Mode::Exclusive, true, lock_) : 0;
  }
  int close() override { return callHost("close", {std::exchange(descriptor_, -1)}).failure; }

 private:
  Path path_;
  int descriptor_;
  std::unique_ptr<DiskLock> lock_;
};

class NodeFolder : public DiskFolder {
 public:
  explicit NodeFolder(Path path) : path_(std::move(path)) {}

  int list(bool stamps, std::vector<StampedEntry>& entries) override {
    const node::HostReply reply = callHost("list", {path_.text()});
    for (const json& item : reply.value) {
      const auto kind = item[1].get<FileStatus::Kind>();
      if (kind == FileStatus::Kind::Folder || (kind == FileStatus::Kind::File && !stamps)) {
        entries.push_back({item[0], kind == FileStatus::Kind::Folder});
      } else if (std::optional<StampedEntry> entry = find(item[0])) {
        entries.push_back(std::move(*entry));
      }
    }
    return reply.failure;
  }
  std::optional<StampedEntry> find(std::string name) override { return entryOf(systemDisk(), path_, std::move(name)); }

 private:
  Path path_;
};

class NodeDisk : public Disk {
 public:
  int status(const Path& path, bool followsLinks, FileStatus& status) override {
    return takeStatus(callHost("status", {path.text(), followsLinks}), status);
  }
  int open(const Path& path, DiskFile::Access access, std::unique_ptr<DiskFile>& file) override {
    const node::HostReply reply = callHost("open", {path.text(), access});
    if (!reply.failure) file = std::make_unique<NodeFile>(path, reply.value);
    return reply.failure;
  }
  std::unique_ptr<DiskFolder> openFolder(const Path& path) override { return std::make_unique<NodeFolder>(path); }
  int rename(const Path& from, const Path& to, bool replaces) override {
    return callHost("rename", {from.text(), to.text(), replaces}).failure;
  }
  int remove(const Path& path) override { return callHost("remove", {path.text()}).failure; }
  int makeFolder(const Path& path) override { return callHost("makeFolder", {path.text()}).failure; }
  int resolve(const Path& path, Path& real) override {
    const node::HostReply reply = callHost("resolve", {path.text()});
    if (!reply.failure) real = reply.value.get<std::string>();
    return reply.failure;
  }
  Path absolute(const Path& path) override {
    return Path(callHost("startOf", {path.root()}).value.get<std::string>()) / path.withoutRoot();
  }
  bool isWritable(const Path& path) override { return !callHost("checkWritable", {path.text()}).failure; }
  int lockFolder(const Path& path, FolderLock::Mode mode, bool waits, std::unique_ptr<DiskLock>& lock) override {
    const node::HostReply reply = callHost("lock", {path.text(), mode == FolderLock::Mode::Exclusive, waits});
    if (!reply.failure) lock = std::make_unique<NodeLock>(reply.value);
    return reply.failure;
  }
  bool mayIgnoreCase() const override { return ignoresCase_; }

 private:
  bool ignoresCase_ = systemName() != "linux";
};

}  // namespace

Disk& systemDisk() {
  static auto* const disk = new NodeDisk();
  return *disk;
}

int64_t fileSystemTime() {
  // Node cannot read the clock that stamps files, which lags by no more than this.
  constexpr std::chrono::milliseconds kLag(16);
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch() - kLag).count();
}

Path temporaryFolder() { return callHost("temporaryFolder").value.get<std::string>(); }

bool sendsAllEvents(const Path& folder) {
  const node::HostReply type = callHost("fileSystemType", {folder.text()});
  return !folder.isOnShare() && !type.failure && !isSharedFileSystem(type.value);
}

}  // namespace smelt
