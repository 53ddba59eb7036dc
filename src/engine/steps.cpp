// One asset's way through the steps: the engine's own part in each, and what is kept at the end.
#include <algorithm>

#include "config/guid.h"
#include "core/text.h"
#include "engine/engine.h"
#include "engine/ownership.h"
#include "engine/settings.h"
#include "engine/sidecars.h"
#include "platform/cancel.h"

namespace smelt {
namespace {

// A damaged blob shows only when it is read, and is gone afterwards, so another run bakes it anew. An asset may have
// many.
constexpr int kMaxDamagedRuns = 16;

// Whether the cause may pass without a change to anything that the asset has read.
bool mayPass(const Message& message) {
  constexpr std::array kCodes{"file.read",     "file.write",           "file.lock",
                              "cache.damaged", "build.source-changed", "output.occupied",
                              "system.memory", "script.time",          "internal"};
  return message.severity == Severity::Error &&
         std::ranges::any_of(kCodes, [&](const char* code) { return message.code.starts_with(code); });
}

// Each names the asset, by its path from the source folder.
std::vector<Message> messagesOf(const Project& project, const Asset& asset) {
  const std::string prefix = project.source.text() + '/';
  std::vector<Message> messages = asset.report.messages();
  for (Message& message : messages) {
    if (message.file.starts_with(prefix)) message.file.erase(0, prefix.size());
    if (message.file.starts_with(asset.name())) continue;
    // An error in a file that the asset only reads or writes must still say which asset it fails.
    if (!message.file.empty()) message.text = message.file + ": " + message.text;
    message.file = asset.name();
  }
  return messages;
}

void checkFile(const Project& project, const Asset& asset, size_t namesakes) {
  if (!isUtf8(asset.path)) throw Error("project.bad-name", "has a name that is not UTF-8", "Rename it.");
  if (namesakes > 1)
    throw Error("project.bad-name", "differs from another file's name only in Unicode form", "Rename one of them.");
  if (isLink(asset.file) && !Files(project.root).allows(asset.file))
    throw Error("file.outside-project", "is a link that leaves the project", "Copy the file into the project.");
}

// An asset may come by one shared file or entry in several ways.
template <class T>
void dropRepeats(std::vector<T>& items) {
  if (items.size() < 2) return;
  std::set<std::string> seen;
  std::erase_if(items, [&](const T& item) { return !seen.insert(item.path).second; });
}

Shipment shipmentOf(const Asset& asset) {
  Shipment shipment{.uses = asset.uses, .measures = asset.measures};
  for (const Output& output : asset.outputs) (output.isCopy ? shipment.copies : shipment.files).push_back(output);
  for (const ManifestEntry& entry : asset.entries)
    shipment.entries.push_back({entry.path, entry.isShared ? "" : toLower(entry.guid)});
  return shipment;
}

}  // namespace

void Engine::identify(Job& job, ImportContext& context) {
  Asset& asset = job.asset;
  std::vector<std::string> files;
  bool hasNoSettingsFiles = false;
  {
    const std::lock_guard lock(mutex_);
    files = job.node.files;
    hasNoSettingsFiles = job.hasNoSettingsFiles;
    job.reads.clear();
  }
  job.inputs = {};
  asset = {{job.path}};
  if (files.empty()) return asset.holdBack();
  static_cast<Source&>(asset) = sourceAt(project_, registry_, tree_.absolute(files[0]));
  if (hasNoSettingsFiles) {
    addRules(project_, asset);
  } else if (!asset.report.attempt({}, [&] { readSettings(project_, asset, asset.report); })) {
    const std::lock_guard lock(mutex_);
    return noteUnidentified(job);
  }
  asset.report.attempt({}, [&] {
    checkFile(project_, asset, files.size());
    const std::optional<FileContent> content = hashes_.contentOf(asset.file);
    if (!content) throw Error("file.read", "is not a regular file, or is a link to nothing");
    asset.content = *content;
    if (asset.importer->identify) asset.importer->identify(context, asset);
  });
  if (!asset.ships) return;
  const std::string guid = asset.guid.empty() ? deriveGuid(asset.path) : asset.guid;
  const std::lock_guard lock(mutex_);
  wantGuid(job, guid, asset.guid.empty() ? GuidKind::Derived : GuidKind::Declared);
}

void Engine::read(Job& job, ImportContext& context) {
  Asset& asset = job.asset;
  if (const std::lock_guard lock(mutex_); asset.guid.empty()) {
    asset.guid = derivedGuidOf(graph_, job, asset.path);
    if (asset.guid != deriveGuid(asset.path)) wantGuid(job, asset.guid, GuidKind::Derived);
  } else {
    checkGuid(graph_, job, asset.guid, "");
  }
  if (asset.importer->read) asset.importer->read(context, asset);
  const std::lock_guard lock(mutex_);
  for (const std::string& guid : asset.innerGuids) wantGuid(job, guid, GuidKind::Inner);
}

void Engine::publish(Job& job) {
  if (options_.purpose == EngineOptions::Purpose::Shard) return;
  {
    const std::lock_guard lock(mutex_);
    checkPlacesAndGuids(graph_, job);
  }
  const Shipment shipment = shipmentOf(job.asset);
  output_.hold(shipment, 1);
  Report passing;
  try {
    output_.write(job.asset, passing);
  } catch (...) {
    output_.hold(shipment, -1);
    throw;
  }
  if (passing.messages().empty()) return;
  const std::lock_guard lock(mutex_);
  outcome_.report.addMessages(passing);
}

void Engine::takeStep(Job& job, ImportContext& context) {
  Asset& asset = job.asset;
  if (const auto left = leftOut_.find(job.path); left != leftOut_.end() && job.step >= left->second) {
    asset.report = {};
    asset.heldBackAs.clear();
    return asset.holdBack();
  }
  if (options_.progress && (job.step == Step::Read || job.step == Step::Encode)) {
    std::unique_lock lock(mutex_);
    const size_t total = 2 * (jobsFinished_ + scheduler_.size());
    const size_t done = std::min(stepsTold_++, total - 1);
    lock.unlock();
    options_.progress(done, total, asset.name());
  }
  switch (job.step) {
    case Step::Identify: return identify(job, context);
    case Step::Read: return read(job, context);
    case Step::Encode:
      if (asset.importer->encode) asset.importer->encode(context, asset);
      return;
    case Step::Link: {
      if (options_.purpose == EngineOptions::Purpose::Shard) return;
      if (asset.importer->link) asset.importer->link(context, asset);
      if (asset.importer->prune) asset.importer->prune(context, asset);
      asset.state.reset();
      dropRepeats(asset.outputs);
      dropRepeats(asset.entries);
      dropRepeats(asset.uses);
      const std::lock_guard lock(mutex_);
      return wantPlacesAndGuids(job);
    }
    case Step::Publish:
      if (asset.ships && !asset.report.failed()) publish(job);
      return;
  }
}

void Engine::runStep(Job& job) {
  ImportContext context(*this, job);
  std::optional<std::string> awaited;
  bool wasCancelled = false;
  const auto step = [&] { job.asset.report.attempt({}, [&] { takeStep(job, context); }); };
  try {
    // Publishing is short, and must not stop halfway.
    job.step == Step::Publish ? step() : runCancellable(job.cancelled, step);
  } catch (const Cancelled&) {
    wasCancelled = true;
  } catch (MustAwait& wait) {
    awaited = std::move(wait.path);
  }

  const std::lock_guard lock(mutex_);
  job.cancelled = false;
  std::ranges::move(std::exchange(job.asset.bakedKeys, {}), std::back_inserter(job.bakedKeys));
  job.differed |= job.asset.differed;
  const bool metDamage = job.asset.report.has("cache.damaged") && job.damagedRuns++ < kMaxDamagedRuns;
  const bool hasPublished = job.step == Step::Publish && job.asset.ships && !job.asset.report.failed();
  job.mustRestart |= wasCancelled || metDamage;
  if (hasPublished || (!job.mustRestart && !awaited)) return endStep(job);
  job.stated.clear();
  job.mustRestart ? scheduler_.advance(job, Step::Identify) : scheduler_.park(job, *awaited);
}

void Engine::endStep(Job& job) {
  const bool goesOn = job.asset.ships && !job.asset.report.failed();
  goesOn ? graph_.endStep(job) : graph_.endRun(job);
  // A source that has gone gives up its places at once, since others may be about to take them.
  if (job.step == Step::Publish || !job.asset.importer) return finish(job);
  scheduler_.advance(job, goesOn ? static_cast<Step>(static_cast<int>(job.step) + 1) : Step::Publish);
}

void Engine::replaceShipment(Job& job, bool ships) {
  const bool isShard = options_.purpose == EngineOptions::Purpose::Shard;
  const Shipment old = std::exchange(job.node.shipment, ships && !isShard ? shipmentOf(job.asset) : Shipment());
  EntryChanges* changes = isResident() && !job.isQuiet ? &entryChanges_ : nullptr;
  for (size_t i = 0; i < job.node.shipment.entries.size(); ++i) catalog_.add(job.asset.entries[i], changes);
  for (const Shipment::Entry& entry : old.entries) catalog_.release(entry.path, changes);
  output_.hold(old, -1);
  if (!changes || !ships || old.uses == job.node.shipment.uses) return;
  for (const ManifestEntry& entry : job.asset.entries) {
    if (entry.path == job.path) changes->try_emplace(job.path, EntryChange{EntryChange::Kind::Affected, entry.type});
  }
}

void Engine::noteResult(Job& job, bool ships) {
  const Asset& asset = job.asset;
  Inputs& inputs = job.inputs;
  inputs.content = asset.content;
  inputs.settings = listSettings(asset.settings);
  inputs.usage = asset.usage;
  inputs.keys = asset.keys;
  inputs.failed = asset.report.failed();
  if (inputs.failed) {
    // The cache must keep the last good results too.
    std::ranges::copy(job.node.inputs.keys, std::back_inserter(inputs.keys));
    std::ranges::sort(inputs.keys);
    inputs.keys.erase(std::unique(inputs.keys.begin(), inputs.keys.end()), inputs.keys.end());
  }

  const std::string countedAs = ships           ? std::string(kShippedTally) + std::string(asset.importer->type)
                                : inputs.failed ? std::string(kFailedTally)
                                                : asset.heldBackAs;
  const auto count = [&](const std::string& key, size_t bytes, int64_t sign) {
    if (key.empty()) return;
    Tally& tally = state_.tallies[key];
    tally = {tally.assets + sign, tally.sourceBytes + sign * static_cast<int64_t>(bytes)};
    if (tally.assets == 0) state_.tallies.erase(key);
  };
  count(std::exchange(job.node.countedAs, countedAs), job.node.inputs.content.size, -1);
  count(countedAs, asset.content.size, 1);

  if (!ships) outcome_.baked.erase(job.path);
  // A result stays fresh until the engine is idle, and a busy one may report and run the same job again before that.
  if (ships && isResident())
    std::erase_if(job.bakedKeys, [&](const Digest& key) { return !baking_->counted.emplace(job.path, key).second; });
  if (ships && !job.bakedKeys.empty()) {
    BakedAsset baked{std::string(asset.importer->type), asset.content.size};
    for (const ShippedFile& file : job.node.shipment.files) baked.bytes += file.content.size;
    if (options_.keepsInputs) {
      if (!job.isNew) baked.before = job.node.inputs;
      baked.after = inputs;
      baked.keys = job.bakedKeys;
    }
    outcome_.baked.try_emplace(job.path, std::move(baked));
  }
  if (job.differed) {
    outcome_.report.add(
        {Severity::Error, "cache.differs", asset.name(), "bakes to another result than the cache held",
         "The new result has replaced it. Look for who wrote the old one: another build of smelt, or a forger."});
  }
  job.node.inputs = std::move(inputs);
}

void Engine::finish(Job& job) {
  const Asset& asset = job.asset;
  const bool failed = asset.report.failed();
  const bool ships = asset.ships && !failed;
  if (!failed || hasLostGuid(graph_, job)) replaceShipment(job, ships);
  noteResult(job, ships);

  std::vector<Message> messages = messagesOf(project_, asset);
  if (std::ranges::any_of(messages, mayPass)) store_.put(StoreTable::Dirty, job.path);
  if (!messages.empty()) {
    store_.put(StoreTable::Messages, job.path, packed(messages));
    messages_[job.path] = std::move(messages);
  } else if (messages_.erase(job.path)) {
    store_.erase(StoreTable::Messages, job.path);
  }
  if (ships && !asset.sidecar && !asset.holdsOwnGuid) {
    store_.put(StoreTable::NoSidecar, job.path, packed(WantedSidecar{tree_.relative(asset.file), asset.guid}));
  } else if (!job.isNew) {
    store_.erase(StoreTable::NoSidecar, job.path);
  }

  job.node.rules = digestOfRules(project_, job.path);
  graph_.save(job, true);
  ++jobsFinished_;
  if (job.mustRestart) {
    const std::string path = job.path;
    const int wave = job.wave;
    scheduler_.remove(job);
    graph_.markDirty(path, wave);
  } else {
    scheduler_.remove(job);
  }
}

}  // namespace smelt
