#include "cache/remote_cache.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include <fmt/core.h>

#include "cache/sealed_file.h"
#include "core/limits.h"
#include "core/text.h"
#include "core/version.h"

namespace smelt {
namespace {

// Uploads wait for the network, and so need no core.
constexpr size_t kUploaders = 4;
// How many of the oldest keys a refill asks about at first, and how many of the others.
constexpr size_t kProbes = 4;
constexpr size_t kMaxRecordBytes = size_t{16} << 20;

// Releases keep their records apart, since a team does not update all at once.
Digest remoteKeyOf(const Digest& key) { return sha256Of({version(), asText(key.bytes)}); }

std::string recordsName(const Digest& remoteKey) { return "records/" + Cache::fileNameOf(remoteKey); }
std::string blobName(const Blob& blob) { return "blobs/" + Cache::fileNameOf(blob.digest); }

Digest identityOf(const Digest& key, const Record& record) {
  return sha256Of({asText(remoteKeyOf(key).bytes), asText(encodeRecords({&record, 1}))});
}

}  // namespace

RemoteCache::RemoteCache(const RemotePlace& place, const Cache& local, bool remembers)
    : place_(place), local_(local), store_(openRemoteStore(place.url)) {
  if (place.readOnly) return;
  if (remembers) {
    memoryFile_ = local.folder() / "remotes" / sha256Of({place.url, version()}).hex(16);
    const Bytes bytes = readSealed(memoryFile_).value_or(Bytes());
    const auto sightings = ByteReader(bytes, "cache").readArray<Sighting>(bytes.size() / sizeof(Sighting));
    remembered_.reserve(sightings.size());
    for (const Sighting& sighting : sightings) remembered_.emplace(sighting.key, sighting);
  }
  while (uploaders_.size() < kUploaders) uploaders_.emplace_back([this] { workOnUploads(); });
}

RemoteCache::~RemoteCache() {
  uploadsStopped_ = true;
  stopUploading();
}

void RemoteCache::unless(std::atomic<bool>& stopped, const std::function<void()>& work) {
  Report attempt;
  if (stopped || attempt.attempt({}, work)) return;
  stopped = uploadsStopped_ = true;
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = attempt.messages().front();
}

RemoteCache::RemoteRecords RemoteCache::recordsOf(const Digest& key) {
  const Digest name = remoteKeyOf(key);
  std::optional<RemoteFile> file = store_->get(recordsName(name), kMaxRecordBytes);
  if (!file) return {std::vector<Record>(), secondsNow()};
  return {unsealRecords(name, std::move(file->bytes)), file->modified};
}

std::optional<int64_t> RemoteCache::download(const Blob& blob) {
  const std::optional<RemoteFile> file = store_->get(blobName(blob), std::min<uint64_t>(blob.size, kMaxFileBytes));
  if (!file) return std::nullopt;
  if (file->bytes.size() != blob.size || sha256(file->bytes) != blob.digest) {
    ++damaged_;
    return std::nullopt;
  }
  local_.store(file->bytes);
  downloadedBytes_ += blob.size;
  return file->modified;
}

std::optional<Record> RemoteCache::fetch(const Digest& key, const std::function<bool(const Record&)>& serves,
                                         bool recheck) {
  std::optional<Record> found;
  int64_t oldest = 0;
  bool sawEveryBlob = true;
  unless(downloadsStopped_, [&] {
    RemoteRecords remote = recordsOf(key);
    if (!remote.records) return void(++damaged_);
    oldest = remote.modified;
    const auto record = std::ranges::find_if(*remote.records, serves);
    const auto obtain = [&](const Blob& blob) {
      const bool isHere = !recheck && local_.has(blob);
      const std::optional<int64_t> modified = isHere ? oldest : download(blob);
      sawEveryBlob &= !isHere;
      oldest = std::min(oldest, modified.value_or(oldest));
      return modified.has_value();
    };
    if (record != remote.records->end() && std::ranges::all_of(record->blobs, obtain)) found = std::move(*record);
  });
  downloaded_ += found.has_value();
  if (!found || !sawEveryBlob) return found;
  const Digest identity = identityOf(key, *found);
  const std::lock_guard lock(mutex_);
  handled_.insert(identity);
  seen_[key] = oldest;
  return found;
}

// The local records end in their own hash.
uint64_t RemoteCache::fingerprintOf(const Digest& key) const {
  const Bytes records = local_.records().get(key);
  uint64_t fingerprint = 0;
  if (records.size() >= sizeof(Digest))
    std::memcpy(&fingerprint, &records[records.size() - sizeof(Digest)], sizeof(fingerprint));
  return fingerprint;
}

const RemoteCache::Sighting* RemoteCache::rememberedOf(const Digest& key) const {
  const auto found = remembered_.find(key);
  return found != remembered_.end() && found->second.fingerprint == fingerprintOf(key) ? &found->second : nullptr;
}

void RemoteCache::share(const Digest& key, const Record& record, bool replace) {
  if (place_.readOnly || uploadsStopped_ || (!replace && rememberedOf(key))) return;
  const Digest identity = identityOf(key, record);
  const std::lock_guard lock(mutex_);
  if (!handled_.insert(identity).second && !replace) return;
  queue_.push_back({key, replace ? std::optional(record) : std::nullopt});
  queued_.notify_one();
}

void RemoteCache::waitForUploads() {
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [&] { return queue_.empty() && uploading_.empty(); });
}

bool RemoteCache::restore(std::span<const Sighting> keys) {
  const size_t before = uploaded_;
  {
    const std::lock_guard lock(mutex_);
    for (const Sighting& sighting : keys) queue_.push_back({sighting.key});
  }
  queued_.notify_all();
  waitForUploads();
  return uploaded_ != before;
}

void RemoteCache::refill(std::span<const Digest> keys) {
  if (place_.readOnly || uploadsStopped_) return;
  waitForUploads();
  std::vector<Sighting> unknown;
  std::vector<Sighting> known;
  for (const Digest& key : keys) {
    if (seen_.contains(key)) continue;
    const Sighting* sighting = rememberedOf(key);
    (sighting ? known : unknown).push_back(sighting ? *sighting : Sighting{key});
  }
  // Keys that the project no longer uses are forgotten.
  if (known.size() != remembered_.size()) {
    forgotAny_ = true;
    remembered_.clear();
    for (const Sighting& sighting : known) remembered_.emplace(sighting.key, sighting);
  }
  restore(unknown);

  // What has expired is a run of the oldest keys, whose end is found in batches of doubling size.
  std::ranges::sort(known, {}, &Sighting::oldest);
  std::span<const Sighting> rest = known;
  for (size_t size = kProbes, lacks = 1; lacks && !rest.empty(); size *= 2) {
    const std::span<const Sighting> batch = rest.first(std::min(size, rest.size()));
    rest = rest.subspan(batch.size());
    lacks = restore(batch);
  }
  // A server may also drop files in another order, as when it goes by their last use.
  std::vector<Sighting> sample;
  std::sample(rest.begin(), rest.end(), std::back_inserter(sample), kProbes, std::minstd_rand(std::random_device()()));
  if (restore(sample)) restore(rest);
}

// Sends each local record of the key that the remote lacks, or lacks a blob of. Blobs go first, so that whoever finds
// a record finds its blobs. Two machines that write one key may lose one's record, which costs a bake.
void RemoteCache::upload(const Upload& job) {
  const auto isSame = [](const Record& a, const Record& b) {
    return a.dependencies == b.dependencies && haveSameResult(a, b);
  };
  RemoteRecords remote = recordsOf(job.key);
  std::vector<Record> records = std::move(remote.records).value_or(std::vector<Record>());
  std::vector<Record> own = local_.recordsOf(job.key);
  std::ranges::reverse(own);
  int64_t oldestBlob = secondsNow();
  bool sentAny = false;
  for (const Record& record : own) {
    if (!std::ranges::all_of(record.blobs, [&](const Blob& blob) { return local_.has(blob); })) continue;
    const bool isListed = !(job.distrusted && isSame(record, *job.distrusted)) &&
                          std::ranges::any_of(records, [&](const Record& other) { return isSame(record, other); });
    bool isWhole = isListed;
    for (const Blob& blob : record.blobs) {
      if (const std::optional<int64_t> modified = isListed ? store_->modifiedTime(blobName(blob)) : std::nullopt) {
        oldestBlob = std::min(oldestBlob, *modified);
        continue;
      }
      const std::optional<Bytes> bytes = local_.load(blob);
      if (!bytes) return;  // damaged here, so it will be baked and shared again
      store_->put(blobName(blob), *bytes);
      uploadedBytes_ += blob.size;
      isWhole = false;
    }
    if (!isWhole) records = withNewest(record, records);
    sentAny |= !isWhole;
  }
  if (sentAny) {
    const Digest name = remoteKeyOf(job.key);
    store_->put(recordsName(name), sealRecords(name, records));
    ++uploaded_;
  }
  const std::lock_guard lock(mutex_);
  seen_[job.key] = sentAny ? oldestBlob : std::min(oldestBlob, remote.modified);
}

void RemoteCache::workOnUploads() {
  // One key is never uploaded twice at once, or the later write could lack the other's record.
  const auto canStart = [&] { return !queue_.empty() && !uploading_.contains(queue_.front().key); };
  for (std::unique_lock lock(mutex_);;) {
    queued_.wait(lock, [&] { return canStart() || (closing_ && queue_.empty()); });
    if (queue_.empty()) return;
    const Upload job = std::move(queue_.front());
    queue_.pop_front();
    uploading_.insert(job.key);
    lock.unlock();
    unless(uploadsStopped_, [&] { upload(job); });
    lock.lock();
    uploading_.erase(job.key);
    queued_.notify_all();
    if (queue_.empty()) idle_.notify_all();
  }
}

void RemoteCache::saveSightings() {
  bool changed = forgotAny_;
  for (const auto& [key, oldest] : seen_) {
    const Sighting now{key, fingerprintOf(key), oldest};
    const Sighting before = std::exchange(remembered_[key], now);
    changed |= before.fingerprint != now.fingerprint || before.oldest != now.oldest;
  }
  if (memoryFile_.empty() || !changed) return;
  std::vector<Sighting> sightings;
  for (const auto& [key, sighting] : remembered_) sightings.push_back(sighting);
  ignoringErrors([&] { writeSealed(memoryFile_, bytesOf(sightings)); });
}

void RemoteCache::stopUploading() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  queued_.notify_all();
  for (std::thread& uploader : uploaders_) uploader.join();
  uploaders_.clear();
}

bool RemoteCache::finish(Report& report) {
  stopUploading();
  // After a failure, the old memory makes the next build ask again about all that this one may have left undone.
  if (!failure_) saveSightings();
  const std::string url = printableUrl(place_.url);
  report.set("remoteCache", Metrics{{"downloaded", downloaded_.load()},
                                    {"downloadedBytes", downloadedBytes_.load()},
                                    {"uploaded", uploaded_.load()},
                                    {"uploadedBytes", uploadedBytes_.load()}});
  if (failure_) {
    const std::string cause = failure_->file.empty() ? failure_->text : failure_->file + ": " + failure_->text;
    const char* result = downloadsStopped_ ? "the build went on without it" : "not all that was baked is shared";
    const char* advice = " If you may only read it, pass --remote-cache-mode read-only.";
    const bool refused = !downloadsStopped_ && (failure_->code == "remote.forbidden" || failure_->code == "file.write");
    report.add({Severity::Warning, "remote.failed", url, fmt::format("{}, so {}", cause, result),
                std::string(trimmed(failure_->advice + (refused ? advice : ""), " "))});
    return false;
  }
  if (damaged_) {
    report.add({Severity::Warning, "remote.damaged", url,
                fmt::format("{} of its files did not match their hashes; those results were baked here{}",
                            damaged_.load(), place_.readOnly ? "" : " and uploaded again")});
  }
  return damaged_ == 0;
}

}  // namespace smelt
