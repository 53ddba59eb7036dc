#include "server/live_project.h"

#include <algorithm>

#include "builder/entries.h"
#include "core/json.h"
#include "core/text.h"
#include "engine/settings.h"
#include "importers/registry.h"
#include "server/running_servers.h"

namespace smelt::server {
namespace {

using Purpose = EngineOptions::Purpose;

EngineOptions residentOptionsOf(const BuildOptions& options, Purpose purpose) {
  EngineOptions engine = engineOptionsOf(options);
  engine.purpose = purpose;
  return engine;
}

ResidentEngine::Hooks hooksFor(const Path& root, const BuildOptions& options, Purpose purpose,
                               LiveProject::Listener listener) {
  const auto open = [root, options, purpose](Report& report) {
    Project project = openProject(root, options.project, report);
    settleEntries(project, options.entries);
    if (purpose == Purpose::Serve)
      project.usualOutput = std::exchange(project.output, freeServingFolder(project, options.project.profile));
    return project;
  };
  const auto summarise = [options](Engine& engine, Report& report) { reportOnBuild(engine, options, report); };
  return {open, summarise, std::move(listener.published), std::move(listener.settled)};
}

Source sourceOfNode(const Engine& engine, const GraphNode& node) {
  return smelt::sourceAt(engine.project(), kRegistry, engine.tree().absolute(node.files[0]));
}

}  // namespace

LiveProject::LiveProject(const Project& project, const BuildOptions& options, Purpose purpose, Listener listener,
                         Report& report)
    : engine_(kRegistry, residentOptionsOf(options, purpose),
              hooksFor(project.root, options, purpose, std::move(listener))),
      watcher_(project, options.project, [this](Save save) { takeSave(std::move(save)); }, report) {}

void LiveProject::takeSave(Save save) {
  if (save.rootWasReplaced) return engine_.reopen();
  if (save.paths.empty() && !save.lostEvents) return engine_.pollUnwatched();
  // The paths come first, since smelt.json may be among them.
  if (!save.paths.empty()) engine_.refresh(std::move(save.paths));
  if (save.lostEvents) engine_.rescan();
}

void LiveProject::run(const std::function<void()>& started) {
  engine_.run([&] {
    std::thread([this] { watcher_.run(); }).detach();
    started();
  });
}

Project LiveProject::project() {
  Project project;
  engine_.inspect([&](Engine& engine) { project = engine.project(); });
  return project;
}

void LiveProject::catchUp() {
  watcher_.catchUp();
  watcher_.seesAll() ? engine_.pollUnwatched() : engine_.rescan();
}

void LiveProject::catchUpOn(const std::string& path) {
  watcher_.catchUp();
  if (watcher_.seesAll()) return;
  const std::string file = project().source.text() + path;
  engine_.refresh({file, file + std::string(kSidecarSuffix)});
}

std::optional<Listing> LiveProject::listingAt(const std::string& path) {
  std::optional<Listing> listing;
  engine_.inspect([&](Engine& engine) {
    std::optional<Catalog::Entry> stored = engine.catalog().find(path);
    if (!stored) return;
    const Json entry = parseJson(stored->text);
    const std::vector<std::string> none;
    listing = {path,
               entry.at("guid"),
               stored->type,
               std::move(stored->text),
               entry.value("files", none),
               entry.value("hash", "")};
    for (const char* key : {"files", "uses"}) {
      for (const std::string& file : entry.value(key, none)) {
        const OutputFolder::File row = engine.output().find(file).value_or(OutputFolder::File());
        listing->version += row.content.digest.hex(16);
        listing->isIntact &= stampOf(engine.project().output.text() + file) == row.stamp;
      }
    }
  });
  return listing;
}

std::optional<Message> LiveProject::errorOf(const std::string& path) {
  std::optional<Message> error;
  engine_.inspect([&](Engine& engine) {
    const auto messages = engine.messages().find(path);
    if (messages == engine.messages().end()) return;
    const auto found = std::ranges::find(messages->second, Severity::Error, &Message::severity);
    if (found != messages->second.end()) error = *found;
  });
  return error;
}

std::vector<Source> LiveProject::sourcesAt(const std::string& prefix) {
  std::vector<Source> sources;
  engine_.inspect([&](Engine& engine) {
    engine.forEachNode([&](std::string_view path, const GraphNode& node) {
      const bool isAsset = node.countedAs.starts_with(kShippedTally) || node.countedAs == kFailedTally;
      if (isAsset && path.starts_with(prefix) && !engine.scheduler().find(std::string(path)))
        sources.push_back(sourceOfNode(engine, node));
    });
    for (const Job* job : engine.scheduler().all()) {
      if (!job->node.files.empty() && job->path.starts_with(prefix)) sources.push_back(sourceOfNode(engine, job->node));
    }
  });
  std::ranges::sort(sources, {}, &Source::path);
  return sources;
}

std::optional<Source> LiveProject::sourceAt(const std::string& path) {
  std::optional<Source> source;
  engine_.inspect([&](Engine& engine) {
    const std::optional<GraphNode> node = engine.graph().nodeAt(path);
    if (node && !node->files.empty()) source = sourceOfNode(engine, *node);
  });
  return source;
}

std::string LiveProject::ownerOfEntry(const std::string& path, const std::string& guid) {
  std::string owner;
  const auto matches = [&, lower = toLower(guid)](const Shipment::Entry& entry) {
    return guid.empty() ? entry.path == path : entry.guid == lower && entry.path != path;
  };
  engine_.inspect([&](Engine& engine) {
    engine.forEachNode([&](std::string_view asset, const GraphNode& node) {
      if (owner.empty() && std::ranges::any_of(node.shipment.entries, matches)) owner = asset;
    });
  });
  return owner;
}

std::shared_ptr<const LiveProject::Manifest> LiveProject::manifest() {
  std::shared_ptr<const Manifest> current;
  engine_.inspect([&](Engine& engine) {
    const std::pair version(engine_.generation(), engine.manifestVersion());
    if (std::exchange(manifestVersion_, version) != version || !manifest_) {
      Manifest fresh;
      engine.manifestText()([&](ByteView part) { fresh.text += asText(part); });
      fresh.hash = sha256(asBytes(fresh.text)).hex(16);
      manifest_ = std::make_shared<const Manifest>(std::move(fresh));
    }
    current = manifest_;
  });
  return current;
}

std::string assetPathOf(const Message& message) {
  std::string_view name = message.file;
  for (const std::string_view suffix : {kSidecarSuffix, kEngineSettingsSuffix}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return name.empty() || name.starts_with('/') ? std::string(name) : '/' + std::string(name);
}

}  // namespace smelt::server
