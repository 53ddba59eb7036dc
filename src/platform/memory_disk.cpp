#include "platform/memory_disk.h"

#include <algorithm>
#include <cerrno>
#include <utility>

namespace smelt {
namespace {

// "/a/b" for any spelling of that path, and "" for the root.
std::string nodeKeyOf(const Path& path) {
  std::string key = ("/" / path.withoutRoot()).normal().text();
  return key.erase(key.find_last_not_of('/') + 1);
}

std::string parentKeyOf(const std::string& key) { return key.substr(0, key.rfind('/')); }

}  // namespace

class MemoryDisk::OpenNode : public DiskFile {
 public:
  OpenNode(MemoryDisk& disk, std::shared_ptr<Node> node) : disk_(disk), node_(std::move(node)) {}

  int status(FileStatus& status) override {
    const std::lock_guard lock(disk_.mutex_);
    return describe(*node_, status);
  }
  int read(uint64_t offset, std::span<uint8_t> bytes, size_t& count) override {
    const std::lock_guard lock(disk_.mutex_);
    const ByteView rest = ByteView(node_->bytes).subspan(std::min<uint64_t>(offset, node_->bytes.size()));
    count = std::min(bytes.size(), rest.size());
    std::copy_n(rest.begin(), count, bytes.begin());
    return 0;
  }
  int write(uint64_t offset, ByteView bytes, size_t& count) override {
    const std::lock_guard lock(disk_.mutex_);
    resize(std::max<uint64_t>(node_->bytes.size(), offset + bytes.size()));
    std::ranges::copy(bytes, node_->bytes.data() + offset);
    count = bytes.size();
    return 0;
  }
  int resize(uint64_t size) override {
    const std::lock_guard lock(disk_.mutex_);
    node_->bytes.resize(size);
    ++node_->writes;
    return 0;
  }
  int setLocked(bool) override { return 0; }
  int close() override { return 0; }

 private:
  MemoryDisk& disk_;
  std::shared_ptr<Node> node_;
};

class MemoryDisk::Listing : public DiskFolder {
 public:
  Listing(MemoryDisk& disk, std::string key) : disk_(disk), prefix_(std::move(key) + '/') {}

  int list(bool stamps, std::vector<StampedEntry>& entries) override {
    const std::lock_guard lock(disk_.mutex_);
    const auto end = disk_.nodes_.end();
    for (auto at = disk_.nodes_.lower_bound(prefix_); at != end && at->first.starts_with(prefix_); ++at) {
      std::string name = at->first.substr(prefix_.size());
      if (name.find('/') != name.npos) continue;
      FileStatus status;
      if (stamps && !at->second->isFolder) describe(*at->second, status);
      entries.push_back({std::move(name), at->second->isFolder, false, status.stamp});
    }
    return 0;
  }
  std::optional<StampedEntry> find(std::string name) override { return entryOf(disk_, prefix_, std::move(name)); }

 private:
  MemoryDisk& disk_;
  std::string prefix_;
};

std::shared_ptr<MemoryDisk::Node> MemoryDisk::find(const std::string& key) {
  const auto found = nodes_.find(key);
  return found == nodes_.end() ? nullptr : found->second;
}

int MemoryDisk::insert(const std::string& key, bool isFolder) {
  if (find(key)) return EEXIST;
  const std::shared_ptr<Node> parent = find(parentKeyOf(key));
  if (!parent || !parent->isFolder) return parent ? ENOTDIR : ENOENT;
  nodes_[key] = std::make_shared<Node>(Node{isFolder, ++lastNumber_, isFolder ? 0 : 1});
  return 0;
}

int MemoryDisk::describe(Node& node, FileStatus& status) {
  if (node.fetch) {
    std::optional<Bytes> bytes = node.fetch();
    if (!bytes) return EIO;
    node.bytes = std::move(*bytes);
    node.fetch = nullptr;
  }
  status = {node.isFolder ? FileStatus::Kind::Folder : FileStatus::Kind::File,
            {node.bytes.size(), node.number, node.writes, node.writes}};
  return 0;
}

void MemoryDisk::add(const Path& path, std::function<std::optional<Bytes>()> fetch) {
  const std::lock_guard lock(mutex_);
  const std::string key = nodeKeyOf(path);
  for (size_t slash = key.find('/', 1); slash != key.npos; slash = key.find('/', slash + 1))
    insert(key.substr(0, slash), true);
  if (const int failure = insert(key, false)) throwSystemError("file.read", "add", path, failure);
  nodes_[key]->writes = 0;
  nodes_[key]->fetch = std::move(fetch);
}

void MemoryDisk::forEachWritten(const std::function<void(const std::string&, ByteView)>& visit) {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, node] : nodes_) {
    if (node->writes > 0) visit(key.substr(1), node->bytes);
  }
}

int MemoryDisk::status(const Path& path, bool, FileStatus& status) {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<Node> node = path.empty() ? nullptr : find(nodeKeyOf(path));
  return node ? describe(*node, status) : ENOENT;
}

int MemoryDisk::open(const Path& path, DiskFile::Access access, std::unique_ptr<DiskFile>& file) {
  const std::lock_guard lock(mutex_);
  const std::string key = nodeKeyOf(path);
  const int made = access == DiskFile::Access::Read ? 0 : insert(key, false);
  if (made && (made != EEXIST || access == DiskFile::Access::Create)) return made;
  FileStatus found;
  if (const int failure = status(path, true, found)) return failure;
  if (found.kind == FileStatus::Kind::Folder) return EISDIR;
  file = std::make_unique<OpenNode>(*this, find(key));
  return 0;
}

std::unique_ptr<DiskFolder> MemoryDisk::openFolder(const Path& path) {
  return std::make_unique<Listing>(*this, nodeKeyOf(path));
}

int MemoryDisk::rename(const Path& from, const Path& to, bool replaces) {
  const std::lock_guard lock(mutex_);
  const std::string key = nodeKeyOf(to);
  const std::shared_ptr<Node> node = find(nodeKeyOf(from));
  const std::shared_ptr<Node> old = find(key);
  FileStatus fetched;
  if (const int failure = !node || !find(parentKeyOf(key)) ? ENOENT : describe(*node, fetched)) return failure;
  if (old && !replaces) return EEXIST;
  if (node->isFolder || (old && old->isFolder)) return EISDIR;
  nodes_.erase(nodeKeyOf(from));
  nodes_[key] = node;
  ++node->writes;
  return 0;
}

int MemoryDisk::remove(const Path& path) {
  const std::lock_guard lock(mutex_);
  const std::string key = nodeKeyOf(path);
  const auto inside = nodes_.lower_bound(key + '/');
  if (key.empty() || (inside != nodes_.end() && inside->first.starts_with(key + '/'))) return ENOTEMPTY;
  return nodes_.erase(key) ? 0 : ENOENT;
}

int MemoryDisk::makeFolder(const Path& path) {
  const std::lock_guard lock(mutex_);
  return insert(nodeKeyOf(path), true);
}

int MemoryDisk::resolve(const Path& path, Path& real) {
  const std::lock_guard lock(mutex_);
  const std::string key = nodeKeyOf(path);
  real = key.empty() ? "/" : key;
  return find(key) ? 0 : ENOENT;
}

}  // namespace smelt
