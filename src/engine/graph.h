#pragma once

#include "engine/scheduler.h"
#include "engine/store.h"

namespace smelt {

/// The names of what a node may read. A file's path is from the project's root, and its letter case does not count,
/// since some disks find a file under any spelling.
namespace input {

std::string content(std::string_view file);
std::string presence(std::string_view file);
/// A folder and a pattern of core/listings.h.
std::string listing(std::string_view folderAndPattern);
/// The sources, in any folder, that match a pattern of core/listings.h.
inline std::string search(const std::string& namesakePattern) { return 'n' + namesakePattern; }
inline std::string source(const std::string& path) { return 's' + path; }
inline std::string sourcesBelow(const std::string& foldedFolder) { return 'b' + foldedFolder; }
inline std::string fact(const std::string& key) { return 'k' + key; }
inline std::string firstFact(const std::string& key) { return '1' + key; }
inline std::string probe(const std::string& name) { return 'm' + name; }
inline std::string blob(const Digest& digest) { return 'x' + digest.hex(16); }
/// What smelt.json says of other assets.
inline std::string rules() { return "r"; }

}  // namespace input

/// Two kinds of fact have readers that need no row in the store, which matters since every asset reads some.
/// A claim's key is this mark and the path of the asset that reads it.
constexpr char kClaimMark = '@';
/// An owned fact says that an asset wants something that only one can have, such as a GUID. Its value is the asset's
/// path, a zero byte and any detail. Those who state it also read it.
constexpr char kOwnedMark = '!';

/// The nodes, what each has read, and the facts that each states. A change dirties exactly the nodes that have read
/// the changed thing, and a dirty node is a job of the scheduler. Not thread-safe.
class Graph {
 public:
  Graph(Store& store, Scheduler& scheduler);

  /// The node's job, which is new or starts over. `wave` is the oldest that it may be in, unless it is running.
  Job& markDirty(const std::string& path, int wave);
  /// For a change to the node's own files, which makes any bake that is running for it useless.
  Job& markChanged(const std::string& path, int wave);
  void markReaders(const std::string& input, int wave);
  /// Marks all who have read or own the fact.
  void markFactUsers(const std::string& key, int wave, const Job* except = nullptr);
  /// `prefix` is that of the nodes' paths.
  void markAll(const std::string& prefix, int wave);
  /// The first by path.
  std::optional<std::string> firstReaderOf(const std::string& input) const;
  /// Whether any input that starts so has a reader.
  bool isRead(const std::string& inputPrefix = {});

  /// The job's node, or the stored one.
  std::optional<GraphNode> nodeAt(const std::string& path) const;
  bool hasShipped(const std::string& path, const std::function<bool(const Shipment&)>& matches) const;
  bool isSource(const std::string& path) const;

  /// Without `listsReader`, the input must be a claim on the job's asset, or a fact that it owns.
  void noteRead(Job& job, const std::string& input, bool listsReader = true);
  /// The distinct values of a fact, in order.
  std::vector<std::string> valuesOf(const std::string& key, size_t max = SIZE_MAX) const;

  /// Puts what the job has stated in place of its node's facts of that step.
  void endStep(Job& job);
  /// Likewise for a step that ends the run early, because the asset has failed or does not ship.
  void endRun(Job& job);
  /// For a job that is left unfinished.
  void keepLastGoodFacts(Job& job) { keepLastGoodFacts(job, job.node.facts); }
  /// Stores the node, or removes it if its source has gone. Only a run that got to its end drops what it has not read.
  void save(Job& job, bool isComplete);

 private:
  void setFacts(Job& job, std::vector<Fact> facts, std::vector<Fact> lastGoodFacts);
  bool count(const Fact& fact, int change);
  void markIfRead(const std::string& path, const std::string& input, int wave);
  void keepLastGoodFacts(Job& job, std::vector<Fact> facts);

  Store& store_;
  Scheduler& scheduler_;
  bool hasReaders_;  // if not, as in a first scan, no change needs to look for any
};

}  // namespace smelt
