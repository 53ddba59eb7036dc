#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <typeindex>

#include "config/project.h"
#include "engine/asset.h"

namespace smelt {

/// What an asset goes through, in order. A step reads only those facts that assets state in earlier steps, which is
/// why the graph has no cycles, and why no result depends on the order of the assets.
enum class Step : uint8_t { Identify, Read, Encode, Link, Publish };

class Engine;
struct Job;

/// All that an importer may learn beyond its own asset. The context records each question, and the asset runs again
/// when an answer changes. An importer changes no other asset: it states facts, which the others' importers read.
/// Thread-safe.
class ImportContext {
 public:
  ImportContext(Engine& engine, Job& job) : engine_(engine), job_(job) {}

  const Project& project() const;
  /// The memory for all bakes at once, in bytes.
  size_t memoryBudget() const;

  /// Adds a value to the set under `key`, which starts with a letter, for as long as the asset goes on stating it.
  /// An asset that fails also keeps the facts of its last good run, as it keeps that run's files.
  void state(std::string key, std::string value);
  /// The first in order of the values that assets have stated. Changes to the others do not concern this asset.
  std::optional<std::string> firstFact(const std::string& key);
  /// For the Read step: a fact for the source at `path`, which says how this asset uses it.
  void claim(const std::string& path, std::string value);
  /// From the Encode step on: the distinct claims on this asset, in order.
  std::vector<std::string> claims();
  /// For the start of the Link step: leaves that step, to take it again later, unless the asset at `path` has stated
  /// the facts of its Encode step.
  void awaitEncoding(const std::string& path);

  /// Runs an action through the cache, and depends on all that it looked at, even if it throws. `looked` receives that.
  ActionResult run(const Action& action, std::vector<Dependency>* looked = nullptr);
  /// Throws "cache.damaged" if the blob is. The assets that have offered it then bake it again.
  Bytes load(const Blob& blob) const;
  /// Says that other assets may load a blob of this one's actions.
  void offer(const Blob& blob);
  /// A blob of the cache, to ship as it is.
  Output outputOf(std::string path, const Blob& blob) const;
  /// The content of the file that has shipped at `path`, if its Output had that recipe. It spares making the bytes.
  std::optional<FileContent> contentMadeFrom(const std::string& path, const Digest& recipe) const;

  /// Reads files outside of any action.
  void withFiles(const std::function<void(Files&)>& work);
  /// Throws if there is no such file.
  FileContent contentOf(const Path& file);

  /// The path of the source that a file is. Empty if it is none.
  std::string sourcePathOf(const Path& file);
  /// The paths of the sources at any depth below a folder, which is in folded case and ends with a slash.
  std::vector<std::string> sourcesBelow(const std::string& foldedFolder);
  /// Another source with its settings and GUID, but without its content. From the Read step on.
  Source describe(const std::string& path);
  /// The path of the source that has this GUID as its own. From the Read step on.
  std::optional<std::string> pathWithGuid(const std::string& guid);
  /// The path of the source that has it as its own or as an inner one. From the Encode step on.
  std::optional<std::string> pathHoldingGuid(const std::string& guid);
  /// The sources whose sidecars cannot be read, and which may therefore have any GUID.
  std::vector<std::string> unidentifiedSources();

  /// What the registry's `probe` says of the machine.
  std::string probe(const std::string& name);

  /// One T for all assets, which is replaced by a new one whenever a file changes.
  template <class T>
  std::shared_ptr<T> shared() {
    return std::static_pointer_cast<T>(shared(typeid(T), [] { return std::make_shared<T>(); }));
  }

 private:
  std::shared_ptr<void> shared(std::type_index type, const std::function<std::shared_ptr<void>()>& make);
  void recordDependencies(const std::function<void(std::vector<Dependency>&)>& work,
                          std::vector<Dependency>* copy = nullptr);

  Engine& engine_;
  Job& job_;
};

/// How one type of source becomes facts, outputs and manifest entries. Each step is optional, and one that throws fails
/// its asset alone.
struct Importer {
  using Work = void (*)(ImportContext&, Asset&);

  /// For the build's summary.
  std::string_view type;
  /// Whether it takes a file of that name, which is in lower case.
  bool (*accepts)(std::string_view name) = nullptr;
  /// Reads a game engine's settings from the file with kEngineSettingsSuffix beside the source.
  Json (*readEngineSettings)(ByteView bytes, const Source& source, Report& report) = nullptr;
  /// Finds out whether the file is an asset at all, and any GUID that it holds itself. It may hand the asset over to
  /// another importer.
  Work identify = nullptr;
  /// States its claims on other assets.
  Work read = nullptr;
  /// Does the costly work, knowing the claims on it.
  Work encode = nullptr;
  /// Makes the outputs that point at other assets' outputs.
  Work link = nullptr;
  /// In place of `link`: takes away outputs that others have made needless, and reads no fact that it has stated.
  Work prune = nullptr;
  /// For sharing work out among shards: about how many texels could be encoded in the time that `encode` takes.
  size_t (*cost)(Asset&) = nullptr;
  /// Throws what a build would, if the source had the sidecar that it has been given.
  void (*checkSidecar)(const Source&) = nullptr;
  /// For a source that holds its settings itself: throws what a build would, if it had that content.
  void (*checkOwnSettings)(ByteView content) = nullptr;
  /// Whether reading one is costly, and it links only to the images and data that it is made with.
  bool isReadOnlyIfReached = false;
};

constexpr std::string_view kEngineSettingsSuffix = ".meta";

/// All that the engine knows of the types of asset.
struct Registry {
  /// For a file's name or path. Null if no importer takes it, and it is not `included`.
  const Importer* (*importerFor)(std::string_view path, bool included);
  /// For the files that a project imports with scripts of its own.
  const Importer* scripted;
  /// Whether importers read a file of that name for all the sources in and below its folder, without recording it.
  bool (*governsFolder)(std::string_view name);
  /// Something about the machine that results depend on, such as which decoder is installed.
  std::string (*probe)(const Project& project, std::string_view name);
};

}  // namespace smelt
