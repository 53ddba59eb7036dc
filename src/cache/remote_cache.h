#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <unordered_set>

#include "cache/cache.h"
#include "cache/remote_store.h"

namespace smelt {

/// A team's copy of the cache's two tables. Nothing here throws: whatever goes wrong is a miss, and part of one
/// warning at the end. Thread-safe.
class RemoteCache {
 public:
  /// With `remembers`, records that earlier builds left there are taken to be there still, until `refill` finds out.
  RemoteCache(const RemotePlace& place, const Cache& local, bool remembers);
  ~RemoteCache();

  /// The newest record that `serves`, once its blobs are in the local cache. With `recheck`, even those that are
  /// there already are downloaded.
  std::optional<Record> fetch(const Digest& key, const std::function<bool(const Record&)>& serves, bool recheck);

  /// Uploads in the background, unless the record is there. With `replace`, what is there is not trusted.
  void share(const Digest& key, const Record& record, bool replace);

  /// Uploads from the local cache whatever the remote one lacks for `keys`, which are all that the project uses now.
  /// Call it once, before `finish`.
  ///
  /// It asks about each key that it does not remember being there. Of the others it asks only about the oldest, which
  /// a server expires first, and about a few at random; it goes on for as long as it finds gaps. So a remote that
  /// lacks nothing costs a few requests, however many keys there are.
  void refill(std::span<const Digest> keys);

  /// Waits for the uploads, and adds the metric `remoteCache`. Returns false after a warning.
  bool finish(Report& report);

 private:
  struct Upload {
    Digest key;
    std::optional<Record> distrusted = {};  // is sent whatever seems to be there
  };

  /// What is known of a key whose records were all there.
  struct Sighting {
    Digest key;
    uint64_t fingerprint = 0;  // of the local records at that time
    int64_t oldest = 0;        // the `modified` of its oldest file
  };

  struct RemoteRecords {
    std::optional<std::vector<Record>> records;  // empty if they are damaged
    int64_t modified = 0;
  };

  RemoteRecords recordsOf(const Digest& key);
  /// Returns the blob's `modified`, or nothing if it is missing or damaged.
  std::optional<int64_t> download(const Blob& blob);
  uint64_t fingerprintOf(const Digest& key) const;
  /// What an earlier build saw, unless the key has had another record since.
  const Sighting* rememberedOf(const Digest& key) const;
  /// Waits until the remote has these keys, and returns whether it lacked any.
  bool restore(std::span<const Sighting> keys);
  void waitForUploads();
  void upload(const Upload& job);
  void saveSightings();
  void workOnUploads();
  void stopUploading();
  /// Runs `work` unless `stopped`, and sets that if it throws.
  void unless(std::atomic<bool>& stopped, const std::function<void()>& work);

  RemotePlace place_;
  const Cache& local_;
  std::unique_ptr<RemoteStore> store_;
  Path memoryFile_;  // empty unless it remembers
  std::atomic<bool> downloadsStopped_ = false;
  std::atomic<bool> uploadsStopped_ = false;
  std::atomic<size_t> damaged_ = 0;
  std::atomic<size_t> downloaded_ = 0;
  std::atomic<size_t> downloadedBytes_ = 0;
  std::atomic<size_t> uploaded_ = 0;
  std::atomic<size_t> uploadedBytes_ = 0;

  std::unordered_map<Digest, Sighting> remembered_;  // by key; changes only when no upload runs
  bool forgotAny_ = false;

  std::mutex mutex_;
  std::optional<Message> failure_;            // the first
  std::unordered_set<Digest> handled_;        // records, hashed with their keys, that were downloaded or queued
  std::unordered_map<Digest, int64_t> seen_;  // the `oldest` of each key that this build has found whole
  std::condition_variable queued_;
  std::condition_variable idle_;
  std::unordered_set<Digest> uploading_;
  std::deque<Upload> queue_;
  bool closing_ = false;
  std::vector<std::thread> uploaders_;
};

}  // namespace smelt
