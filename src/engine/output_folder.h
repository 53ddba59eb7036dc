#pragma once

#include <condition_variable>
#include <set>

#include "engine/node.h"
#include "engine/store.h"
#include "platform/file.h"

namespace smelt {

/// The files that a build ships. The folder may also hold other people's, so every removal and replacement goes by
/// one rule, which `isOurs` states: the store has a row for each file that smelt has written, with its stamp and
/// digest. Until the store is committed, a log in the folder itself names the files that are being written, so a build
/// that is killed leaves none unaccounted for. Thread-safe.
class OutputFolder {
 public:
  enum class Origin : uint8_t {
    None,      // an asset uses it, but it is not written yet
    Written,   // by smelt
    Borrowed,  // somebody else's file had the right bytes, so it serves, but is never replaced or removed
  };

  struct File {
    FileStamp stamp;
    Origin origin = Origin::None;
    uint32_t users = 0;
    FileContent content;
    Digest recipe;
    std::string type;  // of the importer that it is counted for
    std::string hash;  // of its entry

    static auto fields(auto& self) {
      return std::tie(self.stamp, self.origin, self.users, self.content, self.recipe, self.type, self.hash);
    }
  };

  struct Sizes {
    int64_t files = 0;
    int64_t bytes = 0;
  };

  /// What is kept between builds, other than the rows.
  struct Totals {
    std::map<std::string, Sizes> sizes;  // by type
    std::vector<std::string> borrowed;   // in order
    FileStamp manifestStamp;

    static auto fields(auto& self) { return std::tie(self.sizes, self.borrowed, self.manifestStamp); }
  };

  /// A private folder is smelt's alone, so it needs no proof, and has no manifest. Where a shipped file has been
  /// changed by somebody else, their version goes to `rescueFolder` before it is put right.
  OutputFolder(std::string folder, bool isPrivate, Path rescueFolder, Store& store);

  /// Takes over what a build that was killed has written.
  void readLog();
  /// Takes over a file that an earlier manifest lists. With a zero digest it can be replaced, but never removed.
  void adopt(const std::string& path, const FileContent& content, Origin origin);
  /// The paths of the files that are no longer as smelt left them.
  std::vector<std::string> findTouched() const;

  std::optional<File> find(const std::string& path) const { return store_.load<File>(StoreTable::Outputs, path); }

  /// A file stays for as long as a shipment holds it.
  void hold(const Shipment& shipment, int change);
  /// Writes the outputs that the folder lacks, which must be held. If any place is occupied, it writes none.
  void write(const Asset& asset, Report& report);
  /// Removes the files that nobody holds, and the folders that this empties.
  void removeOrphans();
  /// How many files have been removed since the last call.
  size_t takeRemovedCount();

  /// Without `mayDiffer`, the text is what was last written.
  void writeManifest(const ByteStream& text, bool mayDiffer);
  Totals totals() const;
  /// Before and after the store is committed.
  void save();
  void removeLog();

 private:
  enum class Need : uint8_t { Nothing, Keep, Borrow, Write, Rescue };
  class Turn;

  void put(const std::string& path, const File& before, const File& after);
  Need needOf(const Output& output, const File& row) const;
  bool isOurs(const std::string& path, const File& row) const;
  bool liesBehindLink(const std::string& path) const;
  void logWrite(const std::string& path, const FileContent& content);
  void rescue(const std::string& path, Report& report) const;
  void writeOne(const Output& output, Need need, const std::string& type, const std::string& hash);

  const std::string folder_;
  const bool isPrivate_;
  const Path rescueFolder_;
  Store& store_;

  mutable std::mutex mutex_;
  std::condition_variable turnEnded_;
  std::set<std::string> busy_;
  std::set<std::string> orphans_;
  Totals totals_;
  std::string savedTotals_;
  size_t removed_ = 0;
  std::optional<smelt::File> log_;
  size_t logSize_ = 0;
};

}  // namespace smelt
