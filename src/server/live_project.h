#pragma once

#include "builder/build.h"
#include "engine/resident_engine.h"
#include "server/watcher.h"

namespace smelt::server {

/// An entry of the manifest, as it is at one moment.
struct Listing {
  std::string path;
  std::string guid;
  std::string type;
  std::string text;
  std::vector<std::string> files;
  std::string version;   // changes with its own files and those that it uses
  bool isIntact = true;  // whether those are still as the engine left them
};

/// A project that follows its saves: a resident engine, and the watcher that feeds it. Thread-safe.
class LiveProject {
 public:
  struct Listener {
    std::function<void(const EntryChanges&)> published = [](const EntryChanges&) {};
    std::function<void(const Report&)> settled;
  };

  /// To serve, it builds into a folder of the cache, and otherwise into the project's output folder.
  LiveProject(const Project& project, const BuildOptions& options, EngineOptions::Purpose purpose, Listener listener,
              Report& report);

  /// Builds, for as long as the process lasts. Throws only if it cannot start, and so before it calls `started`.
  [[noreturn]] void run(const std::function<void()>& started = [] {});

  ResidentEngine& engine() { return engine_; }
  /// As its smelt.json was last understood, and with the folder that the engine fills as its output.
  Project project();

  /// Returns once the engine knows of all that has been saved, anywhere or to the source at `path`.
  void catchUp();
  void catchUpOn(const std::string& path);

  std::optional<Listing> listingAt(const std::string& path);
  /// The first error of the asset at `path`.
  std::optional<Message> errorOf(const std::string& path);
  /// The sources whose paths start so, in order and without their settings. Those that are held back are left out.
  std::vector<Source> sourcesAt(const std::string& prefix);
  /// Any source, even one that is held back.
  std::optional<Source> sourceAt(const std::string& path);
  /// The path of the first asset that ships the entry at `path`, or that GUID. Empty if none does.
  std::string ownerOfEntry(const std::string& path, const std::string& guid = {});

  struct Manifest {
    std::string text;
    std::string hash;
  };
  std::shared_ptr<const Manifest> manifest();

 private:
  void takeSave(Save save);

  ResidentEngine engine_;
  Watcher watcher_;

  // Under the engine's lock.
  std::shared_ptr<const Manifest> manifest_;
  std::pair<size_t, size_t> manifestVersion_;
};

/// The path of the asset that a build's message is about, or of the file if it is no asset's.
std::string assetPathOf(const Message& message);

}  // namespace smelt::server
