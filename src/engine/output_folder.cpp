#include "engine/output_folder.h"

#include <algorithm>

#include <fmt/core.h>

#include "cache/source_changed.h"
#include "config/scan_rules.h"

namespace smelt {
namespace {

constexpr std::string_view kTotalsRow = "output";

bool holdsContent(const std::string& file, const FileContent& content) {
  const std::optional<FileStamp> stamp = stampOf(file);
  return stamp && stamp->size == content.size && sha256OfStream(streamOfFile(file)) == content.digest;
}

// A copy's bytes are never all in memory.
void writeContent(const std::string& file, const Output& output) {
  if (output.make) return writeFile(file, output.make());
  writeStream(file, [&](const ByteSink& write) {
    const Digest copied = sha256OfStream([&](const ByteSink& hash) {
      streamOfFile(output.original)([&](ByteView part) {
        hash(part);
        write(part);
      });
    });
    if (copied != output.content.digest) throw sourceChangedError();
  });
}

void removeAbandonedTemporaries(const Path& folder) {
  ignoringErrors([&] {
    for (const FolderEntry& entry : listFolder(folder)) {
      if (isAbandonedTemporary(entry.name)) removeFile(folder / entry.name);
      if (entry.isFolder && !entry.isLink) removeAbandonedTemporaries(folder / entry.name);
    }
  });
}

}  // namespace

// The right to write some files. Assets that share one take turns.
class OutputFolder::Turn {
 public:
  Turn(OutputFolder& folder, std::span<const Output> outputs) : folder_(folder), outputs_(outputs) {
    std::unique_lock lock(folder_.mutex_);
    folder_.turnEnded_.wait(lock, [&] {
      return std::ranges::none_of(outputs, [&](const Output& output) { return folder_.busy_.contains(output.path); });
    });
    for (const Output& output : outputs) folder_.busy_.insert(output.path);
  }
  Turn(const Turn&) = delete;
  ~Turn() {
    const std::lock_guard lock(folder_.mutex_);
    for (const Output& output : outputs_) folder_.busy_.erase(output.path);
    folder_.turnEnded_.notify_all();
  }

 private:
  OutputFolder& folder_;
  std::span<const Output> outputs_;
};

OutputFolder::OutputFolder(std::string folder, bool isPrivate, Path rescueFolder, Store& store)
    : folder_(std::move(folder)),
      isPrivate_(isPrivate),
      rescueFolder_(std::move(rescueFolder)),
      store_(store),
      totals_(store.load<Totals>(StoreTable::State, kTotalsRow).value_or(Totals())),
      savedTotals_(packed(totals_)) {}

void OutputFolder::put(const std::string& path, const File& before, const File& after) {
  for (const auto& [row, sign] : {std::pair(&before, -1), {&after, 1}}) {
    if (row->users == 0 || row->origin == Origin::None) continue;
    Sizes& sizes = totals_.sizes[row->type];
    sizes = {sizes.files + sign, sizes.bytes + sign * static_cast<int64_t>(row->content.size)};
  }
  const bool isBorrowed = after.origin == Origin::Borrowed && after.users > 0;
  const auto place = std::ranges::lower_bound(totals_.borrowed, path);
  const bool isListed = place != totals_.borrowed.end() && *place == path;
  if (isBorrowed && !isListed) totals_.borrowed.insert(place, path);
  if (!isBorrowed && isListed) totals_.borrowed.erase(place);
  if (after.users == 0) orphans_.insert(path);
  store_.put(StoreTable::Outputs, path, packed(after));
}

void OutputFolder::adopt(const std::string& path, const FileContent& content, Origin origin) {
  const std::lock_guard lock(mutex_);
  const File before = find(path).value_or(File());
  // Without a stamp, the file's next user compares its bytes.
  put(path, before, {{}, origin, before.users, content, {}, before.type, before.hash});
}

void OutputFolder::readLog() {
  const Path file = Path(folder_) / kWriteLogName;
  if (isPrivate_ || !stampOf(file)) return;
  const Bytes log = readFile(file);
  log_.emplace(smelt::File::toUpdate(file));
  // The last record may be torn, and the next one must not continue it.
  ignoringErrors([&] {
    for (ByteReader reader(log, "cache"); !reader.atEnd(); logSize_ = reader.position()) {
      ShippedFile written;
      unpackFrom(reader, written);
      const std::string& path = written.path;
      const bool isInside = path.starts_with('/') && Path(path).normal().text() == path && path.find('\0') == path.npos;
      if (isInside && !liesBehindLink(path) && holdsContent(folder_ + path, written.content))
        adopt(path, written.content, Origin::Written);
    }
  });
  log_->resize(logSize_);
  removeAbandonedTemporaries(folder_);
}

void OutputFolder::logWrite(const std::string& path, const FileContent& content) {
  if (isPrivate_) return;
  const std::string record = packed(ShippedFile{path, content});
  const std::lock_guard lock(mutex_);
  if (!log_) log_.emplace(smelt::File::toUpdate(Path(folder_) / kWriteLogName));
  log_->append(logSize_, asBytes(record));
  logSize_ += record.size();
}

void OutputFolder::removeLog() {
  const std::lock_guard lock(mutex_);
  if (!log_) return;
  log_.reset();
  removeFile(Path(folder_) / kWriteLogName);
  logSize_ = 0;
}

std::vector<std::string> OutputFolder::findTouched() const {
  std::vector<std::string> touched;
  std::string parent;
  std::optional<OpenFolder> open;
  store_.scan(StoreTable::Outputs, {}, [&](std::string_view path, std::string_view row) {
    const size_t slash = path.rfind('/');
    if (!open || path.substr(0, slash) != parent) open.emplace(folder_ + (parent = path.substr(0, slash)));
    const std::optional<StampedEntry> entry = open->find(std::string(path.substr(slash + 1)));
    // The stamp is a row's first field.
    if (!entry || entry->stamp != unpacked<FileStamp>(row)) touched.emplace_back(path);
    return true;
  });
  return touched;
}

bool OutputFolder::liesBehindLink(const std::string& path) const { return realPath(folder_ + path) != folder_ + path; }

bool OutputFolder::isOurs(const std::string& path, const File& row) const {
  if (row.origin != Origin::Written || liesBehindLink(path)) return false;
  return isPrivate_ || stampOf(folder_ + path) == row.stamp || holdsContent(folder_ + path, row.content);
}

OutputFolder::Need OutputFolder::needOf(const Output& output, const File& row) const {
  const std::string file = folder_ + output.path;
  if (!isTaken(file)) return Need::Write;
  const bool isAsLeft = row.origin != Origin::None && stampOf(file) == row.stamp;
  if (isAsLeft && row.content == output.content) return Need::Nothing;
  // A shipped file that has been damaged since is put right, unless a link has made its name mean another file.
  const bool mayReplace = isPrivate_ || (row.origin == Origin::Written && (isAsLeft || !liesBehindLink(output.path)));
  // A file that is right already keeps its date, so that watchers and uploads see no change.
  if (!isAsLeft && holdsContent(file, output.content)) return mayReplace ? Need::Keep : Need::Borrow;
  if (mayReplace)
    return isPrivate_ || isAsLeft || !stampOf(file) || holdsContent(file, row.content) ? Need::Write : Need::Rescue;
  throw Error("output.occupied", fmt::format("would replace {}, which smelt did not write", file),
              "Move that file away, or rename the asset.");
}

void OutputFolder::rescue(const std::string& path, Report& report) const {
  const ByteStream content = streamOfFile(folder_ + path);
  const Path copy = rescueFolder_ / sha256OfStream(content).hex(16) / Path(path).filename();
  writeStream(copy, content);
  report.add({Severity::Warning, "output.changed", folder_ + path,
              "had been changed since smelt wrote it, and was put right",
              fmt::format("The changed file is now {}. To keep an edit, make it in the source.", copy.text())});
}

void OutputFolder::writeOne(const Output& output, Need need, const std::string& type, const std::string& hash) {
  const std::string file = folder_ + output.path;
  if (need == Need::Write || need == Need::Rescue) {
    logWrite(output.path, output.content);
    writeContent(file, output);
  }
  const std::optional<FileStamp> stamp = need == Need::Nothing ? std::nullopt : stampOf(file);
  const std::lock_guard lock(mutex_);
  const File before = find(output.path).value_or(File());
  const Origin origin = need == Need::Nothing  ? before.origin
                        : need == Need::Borrow ? Origin::Borrowed
                                               : Origin::Written;
  put(output.path, before,
      {stamp.value_or(before.stamp), origin, before.users, output.content, output.recipe, type, hash});
}

void OutputFolder::write(const Asset& asset, Report& report) {
  const Turn turn(*this, asset.outputs);
  std::map<std::string_view, std::string_view> hashes;
  for (const ManifestEntry& entry : asset.entries) {
    for (const std::string& file : entry.files) hashes[file] = entry.hash;
  }
  const auto attempt = [&] {
    std::vector<Need> needs;
    for (const Output& output : asset.outputs) needs.push_back(needOf(output, find(output.path).value_or(File())));
    for (size_t i = 0; i < needs.size(); ++i) {
      const Output& output = asset.outputs[i];
      if (needs[i] == Need::Rescue) rescue(output.path, report);
      const auto listed = hashes.find(output.path);
      writeOne(output, needs[i], std::string(asset.importer->type),
               listed == hashes.end() ? output.content.digest.hex(16) : std::string(listed->second));
    }
  };
  // On a disk that ignores letter case, an old output may be the very file of a new one that is spelt otherwise.
  const auto isUnknown = [&](const Output& output) {
    return find(output.path).value_or(File()).origin == Origin::None && isTaken(folder_ + output.path);
  };
  if (std::unique_lock lock(mutex_); !orphans_.empty()) {
    lock.unlock();
    if (std::ranges::any_of(asset.outputs, isUnknown)) removeOrphans();
  }
  try {
    attempt();
  } catch (const Error& error) {
    if (error.code() != "file.write") throw;
    // An old output may stand where a folder must go, or fill the disk.
    removeOrphans();
    attempt();
  }
}

void OutputFolder::hold(const Shipment& shipment, int change) {
  const std::lock_guard lock(mutex_);
  for (const std::vector<ShippedFile>* files : {&shipment.files, &shipment.copies, &shipment.uses}) {
    for (const ShippedFile& file : *files) {
      const File before = find(file.path).value_or(File());
      File after = before;
      after.users += change;
      put(file.path, before, after);
    }
  }
}

void OutputFolder::removeOrphans() {
  const std::lock_guard lock(mutex_);
  for (const std::string& path : std::exchange(orphans_, {})) {
    const std::optional<File> row = find(path);
    if (!row || row->users > 0) continue;
    store_.erase(StoreTable::Outputs, path);
    const Path file = folder_ + path;
    ignoringErrors([&] { removed_ += stampOf(file) && isOurs(path, *row) && removeFile(file); });
    if (row->origin != Origin::Written || liesBehindLink(path)) continue;
    // Another asset may be about to write into the folder.
    for (Path folder = Path(path).parent(); folder != "/"; folder = folder.parent()) {
      const auto writing = busy_.lower_bound(folder.text() + '/');
      if (writing != busy_.end() && writing->starts_with(folder.text() + '/')) break;
      if (!isFolder(folder_ + folder.text()) || !removeFile(folder_ + folder.text())) break;
    }
  }
}

size_t OutputFolder::takeRemovedCount() {
  const std::lock_guard lock(mutex_);
  return std::exchange(removed_, 0);
}

void OutputFolder::writeManifest(const ByteStream& text, bool mayDiffer) {
  if (isPrivate_) return;
  const Path file = Path(folder_) / kManifestName;
  const std::optional<FileStamp> stamp = stampOf(file);
  const FileStamp known = totals().manifestStamp;
  if (!mayDiffer && stamp == known) return;
  if (!stamp || stamp == known || sha256OfStream(streamOfFile(file)) != sha256OfStream(text)) {
    logWrite("", {});  // so that the next build looks for this file's temporary one
    writeStream(file, text);
  }
  const std::lock_guard lock(mutex_);
  totals_.manifestStamp = stampOf(file).value_or(FileStamp());
}

OutputFolder::Totals OutputFolder::totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

void OutputFolder::save() {
  std::string totals = packed(this->totals());
  if (totals != savedTotals_) store_.put(StoreTable::State, kTotalsRow, savedTotals_ = std::move(totals));
}

}  // namespace smelt
