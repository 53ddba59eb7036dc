#pragma once

#include <mutex>
#include <unordered_map>

#include "cache/remote_cache.h"
#include "engine/catalog.h"
#include "engine/output_folder.h"
#include "engine/sidecars.h"
#include "engine/source_tree.h"

namespace smelt {

/// Narrows a build to some of its assets. It is asked twice, when all are about to take the Read step and the Encode
/// step, and says of each whether to leave it out from there on, with its messages.
using Selection = std::function<std::vector<bool>(Step next, std::span<Asset* const> assets)>;

struct EngineOptions {
  enum class Purpose : uint8_t {
    Build,
    Shard,  // only fills the cache, and keeps no graph
    Watch,
    Serve,  // from an output folder that is smelt's alone
  };

  Purpose purpose = Purpose::Build;
  size_t memory = 0;  // for all bakes at once, in bytes
  bool frozen = false;
  bool verify = false;
  bool keepsInputs = false;  // of the assets that it bakes, in the BuildOutcome
  Progress progress = {};
  Selection selection = {};
  std::string selectionName = {};  // equal for selections that pick the same assets
};

struct BakedAsset {
  std::string type;
  uint64_t sourceBytes = 0;
  uint64_t bytes = 0;
  // Only with EngineOptions::keepsInputs.
  std::optional<Inputs> before = {};  // empty for a new asset
  Inputs after = {};
  std::vector<Digest> keys = {};
};

/// What the engine has done since it was last asked.
struct BuildOutcome {
  std::map<std::string, BakedAsset> baked;  // by path
  size_t removed = 0;                       // files
  bool isFirstBuild = false;
  bool programChanged = false;
  Report report;  // what concerns this build alone, and so is kept with no asset
};

struct Tally {
  int64_t assets = 0;
  int64_t sourceBytes = 0;
};
/// The keys of the tallies are these, with the importer's type after the first, and those of Asset::holdBack.
constexpr std::string_view kShippedTally = "shipped/";
constexpr std::string_view kFailedTally = "failed";

/// Keeps one output folder up to date with a project's sources.
///
/// A graph that lasts between runs has a node for each source. A look at the sources dirties the nodes that have read
/// what changed; those take their importers' steps, and dirty others only through facts that turn out different.
/// The engine knows no type of asset.
///
/// One lock, which the owner provides, guards it all. The owner holds it for every call but `run` and `runStep`.
class Engine {
 public:
  /// Waits for any other build into the same folder.
  Engine(Project project, const Registry& registry, EngineOptions options, std::mutex& mutex);
  Engine(const Engine&) = delete;

  /// The file that keeps the graph of an output folder.
  static Path graphFileOf(const Path& cache, const Path& output);
  /// The output folder of such a graph, and the keys of the actions that its assets use.
  static std::pair<Path, std::vector<Digest>> usageOf(const Path& graphFile);

  /// Looks at all sources and outputs, and retries what has failed for a cause that may pass.
  void rescan();
  /// Looks only at these files and folders, and at those of which no event may tell.
  void refresh(std::span<const Path> paths, bool retries);

  /// Takes steps until no node is dirty, on the threads of parallelFor.
  void run();
  /// Takes the step of a job from the scheduler.
  void runStep(Job& job);

  /// Writes the sidecars and the manifest for the assets that are done, and removes the files that none needs.
  void flush();
  /// Flushes, and stores the graph. No step may be running, and dirty nodes stay so for the next engine.
  void commit();

  /// The remote cache and the running bakes last from a look at the sources until this call. No node may be dirty.
  /// The function that it returns waits for uploads and adds metrics, and needs no lock.
  std::function<void(Report&)> endBaking(bool refillsRemote);
  /// Lets other processes have the cache and the output folder, while nothing is dirty.
  void release();
  /// Takes them again. Returns false if they have been changed since, so that a new engine must take over.
  bool resume();

  const Project& project() const { return project_; }
  const Registry& registry() const { return registry_; }
  Scheduler& scheduler() { return scheduler_; }
  Graph& graph() { return graph_; }
  const SourceTree& tree() const { return tree_; }
  const Catalog& catalog() const { return catalog_; }
  const OutputFolder& output() const { return output_; }
  /// By asset path.
  const std::map<std::string, std::vector<Message>>& messages() const { return messages_; }
  const std::map<std::string, Tally>& tallies() const { return state_.tallies; }
  /// In path order, as last stored.
  void forEachNode(const std::function<void(std::string_view path, GraphNode node)>& visit);
  /// The manifest, and a number that grows when it changes.
  ByteStream manifestText() const { return catalog_.text(manifestTail()); }
  size_t manifestVersion() const { return catalog_.version() + tree_.changes(); }

  /// Since baking last ended.
  size_t finishedJobs() const { return jobsFinished_; }
  BuildOutcome& outcome() { return outcome_; }
  /// Only for a resident engine.
  EntryChanges& entryChanges() { return entryChanges_; }

 private:
  friend class ImportContext;

  struct State {
    std::string root;
    std::string source;
    std::string output;
    std::string program;
    Digest config;
    std::string selection;
    std::string manifestTail;
    std::map<std::string, Tally> tallies;

    static auto fields(auto& self) {
      return std::tie(self.root, self.source, self.output, self.program, self.config, self.selection, self.manifestTail,
                      self.tallies);
    }
  };

  struct Baking {
    std::unique_ptr<RemoteCache> remote;
    std::optional<Baker> baker;
    std::set<std::pair<std::string, Digest>> counted;  // the bakes that a resident engine has told of, with their paths
  };

  bool isResident() const;
  State loadState();
  void takeOverOutput();
  SourceTree::Waves beginLook(bool retries);
  void endLook(SourceTree::Waves waves);
  void markOutdated(int wave);
  void markTouchedOutputs(int wave);
  void select(Step next);
  std::string manifestTail() const;

  // In steps.cpp.
  void takeStep(Job& job, ImportContext& context);
  void identify(Job& job, ImportContext& context);
  void read(Job& job, ImportContext& context);
  void publish(Job& job);
  void endStep(Job& job);
  void finish(Job& job);
  void replaceShipment(Job& job, bool ships);
  void noteResult(Job& job, bool ships);

  const Project project_;
  const Registry& registry_;
  const EngineOptions options_;
  std::mutex& mutex_;

  std::optional<FolderLock> outputLock_;
  Cache cache_;
  Store store_;
  State state_;
  std::string storedState_;
  Scheduler scheduler_;
  Graph graph_;
  FileHashes hashes_;
  SourceTree tree_;
  Catalog catalog_;
  OutputFolder output_;
  std::shared_ptr<Baking> baking_;

  std::map<std::string, std::vector<Message>> messages_;
  SidecarMoves sidecarMoves_;
  std::unordered_map<std::string, Step> leftOut_;
  std::unordered_map<std::type_index, std::shared_ptr<void>> shared_;
  size_t sharedAtChange_ = 0;
  std::optional<size_t> manifestWrittenAt_ = 0;
  size_t stepsTold_ = 0;
  size_t jobsFinished_ = 0;
  BuildOutcome outcome_;
  EntryChanges entryChanges_;
};

}  // namespace smelt
