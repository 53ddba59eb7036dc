#include "engine/engine.h"

#include <climits>

#include "core/json.h"
#include "core/version.h"
#include "engine/ownership.h"
#include "engine/settings.h"
#include "engine/sidecars.h"
#include "engine/takeover.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

using Purpose = EngineOptions::Purpose;

constexpr std::string_view kStateRow = "project";

std::optional<FolderLock> lockOutput(const Project& project, Purpose purpose) {
  if (purpose == Purpose::Shard) return std::nullopt;
  return std::make_optional<FolderLock>(project.output, FolderLock::Mode::Exclusive);
}

FileHashes::Table hashTableIn(Store& store, const Path& root) {
  const size_t prefix = prefixOf(root).size();
  return {[&store, prefix](const Path& file) {
            return store.load<FileHashes::Known>(StoreTable::Hashes, std::string_view(file.text()).substr(prefix));
          },
          [&store, prefix](const Path& file, const FileHashes::Known& known) {
            store.put(StoreTable::Hashes, std::string_view(file.text()).substr(prefix), packed(known));
          }};
}

std::vector<Digest> keysInUse(Store& store) {
  std::vector<Digest> keys;
  store.forEach<GraphNode>(StoreTable::Nodes, {}, [&](std::string_view, const GraphNode& node) {
    keys.insert(keys.end(), node.inputs.keys.begin(), node.inputs.keys.end());
  });
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace

Engine::Engine(Project project, const Registry& registry, EngineOptions options, std::mutex& mutex)
    : project_(std::move(project)),
      registry_(registry),
      options_(std::move(options)),
      mutex_(mutex),
      outputLock_(lockOutput(project_, options_.purpose)),
      cache_(project_.cache),
      store_(options_.purpose == Purpose::Shard ? Path() : graphFileOf(project_.cache, project_.output)),
      state_(loadState()),
      storedState_(packed(state_)),
      scheduler_(isResident() ? threadCount() : INT_MAX, isResident()),
      graph_(store_, scheduler_),
      hashes_(hashTableIn(store_, project_.root),
              [this](const std::string& pattern) {
                const std::lock_guard lock(mutex_);
                return tree_.search(pattern);
              }),
      tree_(project_, registry_, store_, graph_, hashes_.listings(), options_.frozen),
      catalog_(store_),
      output_(project_.output, options_.purpose == Purpose::Serve || options_.purpose == Purpose::Shard,
              project_.cache / "rescued", store_) {
  outcome_.isFirstBuild = state_.program.empty();
  outcome_.programChanged = state_.program != programIdentity();
  store_.forEach<std::vector<Message>>(StoreTable::Messages, {},
                                       [&](std::string_view path, std::vector<Message> messages) {
                                         messages_.emplace_hint(messages_.end(), path, std::move(messages));
                                       });
  takeOverOutput();
}

Path Engine::graphFileOf(const Path& cache, const Path& output) {
  return cache / "graphs" / sha256(asBytes(output.text())).hex(16);
}

std::pair<Path, std::vector<Digest>> Engine::usageOf(const Path& graphFile) {
  if (!Store::isSealed(graphFile)) return {};
  Store store(graphFile);
  return {store.load<State>(StoreTable::State, kStateRow).value_or(State()).output, keysInUse(store)};
}

bool Engine::isResident() const { return options_.purpose == Purpose::Watch || options_.purpose == Purpose::Serve; }

Engine::State Engine::loadState() {
  std::optional<State> state = store_.load<State>(StoreTable::State, kStateRow);
  if (state && state->root == project_.root.text() && state->source == project_.source.text()) return std::move(*state);
  if (state) store_.clear();
  return {project_.root, project_.source, project_.output};
}

void Engine::takeOverOutput() {
  const Path& folder = project_.output;
  if (options_.purpose == Purpose::Shard) return;
  if (options_.purpose == Purpose::Serve) {
    for (const FolderEntry& entry : outcome_.isFirstBuild ? listFolder(folder) : std::vector<FolderEntry>())
      removeFolderTree(folder / entry.name);
    return;
  }
  if (outcome_.isFirstBuild) {
    checkNewOutputFolder(project_, registry_);
    recoverFromManifest(folder, store_, catalog_, output_);
    manifestWrittenAt_.reset();
  } else if (stampOf(folder / kManifestName) != output_.totals().manifestStamp) {
    adoptFromManifest(folder, output_);
  }
  output_.readLog();
}

void Engine::markOutdated(int wave) {
  if (options_.verify || state_.program != programIdentity()) graph_.markAll("/", wave);
  state_.program = programIdentity();
  if (state_.config != project_.identity) {
    std::vector<std::string> outdated;
    forEachNode([&](std::string_view path, const GraphNode& node) {
      if (node.rules != digestOfRules(project_, std::string(path))) outdated.emplace_back(path);
    });
    for (const std::string& path : outdated) graph_.markDirty(path, wave);
    graph_.markReaders(input::rules(), wave);
  }
  for (const std::string& name : store_.keys(StoreTable::Probes)) {
    const std::string answer = registry_.probe(project_, name);
    if (store_.get(StoreTable::Probes, name) == answer) continue;
    store_.put(StoreTable::Probes, name, answer);
    graph_.markReaders(input::probe(name), wave);
    shared_.clear();
  }
}

void Engine::markTouchedOutputs(int wave) {
  for (const std::string& path : output_.findTouched()) graph_.markFactUsers(placeKey(path), wave);
}

SourceTree::Waves Engine::beginLook(bool retries) {
  if (!baking_) {
    baking_ = std::make_shared<Baking>();
    if (project_.remote)
      baking_->remote = std::make_unique<RemoteCache>(*project_.remote, cache_, options_.purpose != Purpose::Shard);
    baking_->baker.emplace(project_.root, cache_, hashes_,
                           BakerOptions{options_.memory, baking_->remote.get(), options_.verify});
  }
  // What was saved goes ahead of what has only read it. A build is quickest with all in one wave.
  const int readers = scheduler_.newWave();
  const SourceTree::Waves waves{readers, isResident() ? scheduler_.newWave() : readers};
  for (const std::string& path : retries ? store_.keys(StoreTable::Dirty) : std::vector<std::string>()) {
    graph_.markDirty(path, waves.readers);
    store_.erase(StoreTable::Dirty, path);
  }
  return waves;
}

void Engine::endLook(SourceTree::Waves waves) {
  if (options_.frozen) return void(tree_.takeNewcomers());
  const std::vector<Path> moved = moveLeftSidecars(store_, graph_, tree_, hashes_, sidecarMoves_, outcome_.report);
  if (!moved.empty()) tree_.refresh(moved, waves);
}

void Engine::rescan() {
  SourceTree::Waves waves = beginLook(true);
  waves.readers = waves.sources;
  // Another program may know other types of asset.
  const bool rulesChanged = state_.config != project_.identity || state_.program != programIdentity();
  markOutdated(waves.readers);
  state_.config = project_.identity;
  tree_.rescan(waves, rulesChanged);
  endLook(waves);
  markTouchedOutputs(waves.readers);
  // A selection has to see all assets.
  const bool selectionChanged = std::exchange(state_.selection, options_.selectionName) != options_.selectionName;
  if (selectionChanged || (options_.selection && scheduler_.size() > 0)) graph_.markAll("/", waves.readers);
}

void Engine::refresh(std::span<const Path> paths, bool retries) {
  const SourceTree::Waves waves = beginLook(retries);
  tree_.refresh(paths, waves);
  endLook(waves);
  // Others write to that folder too, as a bundler does when it empties it.
  if (scheduler_.size() > 0 && options_.purpose == Purpose::Watch) markTouchedOutputs(waves.readers);
}

void Engine::select(Step next) {
  std::vector<Asset*> assets;
  for (Job* job : scheduler_.all()) {
    if (job->asset.importer) assets.push_back(&job->asset);
  }
  const std::vector<bool> leftOut = options_.selection(next, assets);
  for (size_t i = 0; i < assets.size(); ++i) {
    if (leftOut[i]) leftOut_.emplace(assets[i]->path, next);
  }
}

void Engine::run() {
  std::vector<Step> selections;
  if (options_.selection && (scheduler_.size() > 0 || outcome_.isFirstBuild)) selections = {Step::Encode, Step::Read};
  for (;;) {
    for (; !selections.empty() && !scheduler_.hasJobsBefore(selections.back()); selections.pop_back())
      select(selections.back());
    std::vector<Job*> jobs;
    while (Job* job = scheduler_.take()) jobs.push_back(job);
    if (jobs.empty()) return;
    parallelFor(jobs.size(), [&](size_t i) { runStep(*jobs[i]); });
  }
}

std::string Engine::manifestTail() const {
  std::vector<std::string> empty;
  for (const auto& [name, folder] : tree_.folders()) {
    if (folder.isEmpty) empty.push_back(folder.path);
  }
  std::string tail = ",\"folders\":" + toText(empty);
  const std::vector<std::string> borrowed = output_.totals().borrowed;
  if (!borrowed.empty()) tail += ",\"borrowed\":" + toText(borrowed);
  if (options_.purpose == Purpose::Serve) return tail;
  std::map<std::string, std::string> outdated;
  for (const auto& [path, messages] : messages_) {
    if (std::ranges::count(messages, Severity::Error, &Message::severity) == 0) continue;
    if (const auto node = graph_.nodeAt(path)) addOutdatedFiles(node->shipment, graph_, output_, outdated);
  }
  return outdated.empty() ? tail : tail + ",\"outdated\":" + toText(outdated);
}

void Engine::flush() {
  if (!options_.frozen) createSidecars(store_, scheduler_, tree_, outcome_.report);
  std::string tail = manifestTail();
  output_.writeManifest(catalog_.text(tail), manifestWrittenAt_ != catalog_.version() || tail != state_.manifestTail);
  manifestWrittenAt_ = catalog_.version();
  state_.manifestTail = std::move(tail);
  output_.removeOrphans();
  outcome_.removed += output_.takeRemovedCount();
}

void Engine::commit() {
  flush();
  for (Job* job : scheduler_.all()) graph_.keepLastGoodFacts(*job);
  for (Job* job : scheduler_.all()) {
    graph_.save(*job, false);
    store_.put(StoreTable::Dirty, job->path);
  }
  output_.save();
  if (std::string state = packed(state_); state != storedState_)
    store_.put(StoreTable::State, kStateRow, storedState_ = std::move(state));
  store_.commit();
  output_.removeLog();
}

std::function<void(Report&)> Engine::endBaking(bool refillsRemote) {
  stepsTold_ = jobsFinished_ = 0;
  shared_.clear();
  if (!baking_) return [](Report&) {};
  refillsRemote &= project_.remote && !project_.remote->readOnly;
  return [baking = std::move(baking_), verify = options_.verify, refillsRemote,
          keys = refillsRemote ? keysInUse(store_) : std::vector<Digest>()](Report& report) {
    if (verify) report.set("verified", baking->baker->verified());
    if (refillsRemote) baking->remote->refill(keys);
    if (baking->remote) baking->remote->finish(report);
  };
}

void Engine::release() {
  cache_.release();
  if (options_.purpose != Purpose::Serve) outputLock_.reset();
}

bool Engine::resume() {
  if (!isFolder(project_.output) || !store_.isAsLeft()) return false;
  if (!outputLock_) outputLock_.emplace(project_.output, FolderLock::Mode::Exclusive);
  const bool manifestIsAsLeft = options_.purpose == Purpose::Serve || scheduler_.size() > 0 ||
                                stampOf(project_.output / kManifestName) == output_.totals().manifestStamp;
  return cache_.resume() && store_.isAsLeft() && manifestIsAsLeft;
}

void Engine::forEachNode(const std::function<void(std::string_view, GraphNode)>& visit) {
  store_.forEach<GraphNode>(StoreTable::Nodes, {}, visit);
}

}  // namespace smelt
