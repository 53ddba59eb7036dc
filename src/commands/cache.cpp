#include "commands/cache.h"

#include <set>

#include <fmt/core.h>

#include "cache/cache.h"
#include "engine/engine.h"
#include "platform/file.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

size_t sizeOf(const Path& file) { return stampOf(file).value_or(FileStamp()).size; }

struct Removed {
  size_t entries = 0;
  size_t bytes = 0;

  void remove(const Path& file) {
    const size_t size = sizeOf(file);
    if (!removeFile(file)) return;
    ++entries;
    bytes += size;
  }

  void keepOnly(Journal& journal, const std::set<Digest>& live) {
    const size_t size = sizeOf(journal.path());
    entries += journal.keepOnly([&](const Digest& name, ByteView) { return live.contains(name); });
    bytes += size - sizeOf(journal.path());
  }
};

void addStats(const Cache& cache, Report& report) {
  const std::vector<Path> files = cache.largeBlobs();
  size_t bytes = sizeOf(cache.records().path()) + sizeOf(cache.smallBlobs().path());
  for (const Path& file : files) bytes += sizeOf(file);
  report.set("folder", cache.folder().text());
  report.set("records", cache.records().count());
  report.set("blobs", cache.smallBlobs().count() + files.size());
  report.set("bytes", bytes);
}

// Returns false if there is nothing to look after yet. A folder that a build has not marked may hold anything.
bool checkIsCache(const Path& folder, Report& report) {
  if (Cache::isMarked(folder)) return true;
  if (!listFolder(folder).empty()) {
    throw Error("cache.unmarked", "is not marked as a cache of smelt, and was left as it is",
                "Check --cache. The next build that uses the folder marks it.")
        .in(folder);
  }
  report.set("folder", folder.text());
  for (const char* count : {"records", "blobs", "bytes"}) report.set(count, 0);
  return false;
}

// The keys that the graphs of existing output folders use. The other graphs go.
std::set<Digest> collectGraphs(const Path& cache, Removed& removed) {
  std::set<Digest> keys;
  const Path folder = Engine::graphFileOf(cache, {}).parent();
  for (const FolderEntry& entry : isLink(folder) ? std::vector<FolderEntry>() : listFolder(folder)) {
    const Path file = folder / entry.name;
    if (entry.isLink || !Store::isStoreFile(file)) continue;
    const auto [output, used] = Engine::usageOf(file);
    if (!output.empty() && isFolder(output)) {
      keys.insert(used.begin(), used.end());
    } else {
      removed.remove(file);
      removeFile(Store::sealFileOf(file));
    }
  }
  return keys;
}

}  // namespace

void reportCacheStats(const Path& folder, Report& report) {
  if (checkIsCache(folder, report)) addStats(Cache(folder), report);
}

void verifyCache(const Path& folder, Report& report) {
  if (!checkIsCache(folder, report)) return report.set("damaged", 0);
  const Cache cache(folder, FolderLock::Mode::Exclusive);
  size_t damaged = 0;
  const auto tell = [&](const Path& file, size_t count, const std::string& text) {
    damaged += count;
    report.add({Severity::Error, "cache.damaged", file, text, "The next build that needs it bakes it again."});
  };
  const std::vector<Path> files = cache.largeBlobs();
  std::vector<char> sound(files.size());
  parallelFor(files.size(), [&](size_t i) {
    const std::optional<Digest> name = Cache::digestOf(files[i]);
    sound[i] = !name || sha256OfStream(streamOfFile(files[i])) == *name;
  });
  for (size_t i = 0; i < files.size(); ++i) {
    if (!sound[i]) tell(files[i], removeFile(files[i]), "is damaged, and was removed");
  }

  const auto verify = [&](Journal& journal, const std::function<bool(const Digest&, ByteView)>& isSound) {
    size_t count = journal.damagedStretches();
    count += journal.keepOnly(isSound);
    if (count) tell(journal.path(), count, fmt::format("had damaged entries ({}), which were removed", count));
  };
  verify(cache.records(), [](const Digest& key, ByteView value) { return bool(unsealRecords(key, copyOf(value))); });
  verify(cache.smallBlobs(), [](const Digest& name, ByteView value) { return sha256(value) == name; });
  addStats(cache, report);
  report.set("damaged", damaged);
}

void collectGarbage(const Path& folder, Report& report) {
  if (!checkIsCache(folder, report)) {
    for (const char* count : {"removed", "freedBytes"}) report.set(count, 0);
    return;
  }
  const Cache cache(folder, FolderLock::Mode::Exclusive);
  Removed removed;
  const std::set<Digest> keys = collectGraphs(folder, removed);
  std::set<Digest> blobs;
  for (const Digest& key : keys) {
    for (const Record& record : cache.recordsOf(key)) {
      for (const Blob& blob : record.blobs) blobs.insert(blob.digest);
    }
  }
  for (const Path& file : cache.largeBlobs()) {
    const std::optional<Digest> name = Cache::digestOf(file);
    if (name ? !blobs.contains(*name) : isAbandonedTemporary(file.filename().text())) removed.remove(file);
  }
  for (const FolderEntry& entry : listFolder(folder)) {
    if (isAbandonedTemporary(entry.name)) removed.remove(folder / entry.name);
  }
  // These come last, since they need room on a disk that may have been full.
  removed.keepOnly(cache.records(), keys);
  removed.keepOnly(cache.smallBlobs(), blobs);
  addStats(cache, report);
  report.set("removed", removed.entries);
  report.set("freedBytes", removed.bytes);
}

}  // namespace smelt
