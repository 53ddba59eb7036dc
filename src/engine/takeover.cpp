#include "engine/takeover.h"

#include <algorithm>

#include <fmt/core.h>

#include "config/guid.h"
#include "config/scan_rules.h"
#include "core/json.h"
#include "core/text.h"
#include "engine/manifest.h"
#include "engine/ownership.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// The first file below `folder` that `matches`, leaving out what builds have written.
std::optional<Path> findFileBelow(const Path& folder, const std::function<bool(const std::string& name)>& matches) {
  for (const FolderEntry& entry : listFolder(folder)) {
    const Path path = folder / entry.name;
    if (!entry.isFolder && matches(entry.name)) return path;
    if (!entry.isFolder || entry.isLink || isBookkeeping(entry.name) || isOutputFolder(path)) continue;
    if (std::optional<Path> found = findFileBelow(path, matches)) return found;
  }
  return std::nullopt;
}

// A manifest may have been edited, and must not be able to name a file outside its folder.
void addShippedPaths(const Json& json, std::vector<std::string>& paths) {
  if (json.is_structured()) {
    for (const Json& item : json) addShippedPaths(item, paths);
  } else if (json.is_string()) {
    const std::string& path = json.get_ref<const std::string&>();
    if (path.starts_with('/') && Path(path).normal().text() == path && path.find('\0') == path.npos)
      paths.push_back(path);
  }
}

std::vector<std::string> pathsAt(const Json& object, const char* key) {
  std::vector<std::string> paths;
  if (object.contains(key)) addShippedPaths(object[key], paths);
  return paths;
}

std::string textAt(const Json& entry, const char* key) {
  return entry.contains(key) && entry[key].is_string() ? entry[key].get<std::string>() : "";
}

FileContent contentOnDisk(const std::string& file) {
  FileContent content;
  ignoringErrors([&] { content = {sha256OfStream(streamOfFile(file)), stampOf(file).value_or(FileStamp()).size}; });
  return content;
}

// The files of an entry, each with a zero digest unless all are as the entry says.
std::vector<ShippedFile> provenFilesOf(const Json& entry, const std::string& folder, bool namesGenerator) {
  std::vector<ShippedFile> files;
  std::vector<Digest> digests;
  Json sizes = Json::array();
  for (std::string& path : pathsAt(entry, "files")) {
    const FileContent content = contentOnDisk(folder + path);
    digests.push_back(content.digest);
    sizes.push_back(content.size);
    files.push_back({std::move(path), content});
  }
  // In release 0.1 a model's hash was not taken from its files, so their sizes must do.
  const Json::json_pointer levelSizes("/modelCache/lodBytes");
  const bool isProven = hashOfFiles(digests) == textAt(entry, "hash") ||
                        (!namesGenerator && entry.contains(levelSizes) && entry[levelSizes] == sizes);
  for (ShippedFile& file : files) file.content.digest = isProven ? file.content.digest : Digest();
  return files;
}

Error foreignManifestIn(const Path& folder) {
  return Error("output.foreign-manifest", "was not written by smelt, and a build would replace it",
               "Choose another output folder, or move that file away.")
      .in(folder / kManifestName);
}

// Null if it is missing or damaged.
Json readManifest(const Path& folder) {
  Json manifest;
  ignoringErrors([&] { manifest = parseJson(asText(readFile(folder / kManifestName))); });
  return manifest;
}

bool listsAssets(const Json& manifest) { return manifest.contains("assets") && manifest["assets"].is_array(); }

class Recovery {
 public:
  Recovery(const Json& manifest, const std::string& folder, OutputFolder& output) : output_(output) {
    for (const std::string& path : pathsAt(manifest, "borrowed")) borrowed_.insert(path);
    std::vector<Listed*> all;
    for (const Json& entry : manifest["assets"]) {
      const std::vector<std::string> path = pathsAt(entry, "path");
      if (path.size() == 1 && listed_.emplace(path[0], Listed{&entry}).second) all.push_back(&listed_[path[0]]);
    }
    const bool namesGenerator = manifest.contains("generator");
    parallelFor(all.size(), [&](size_t i) { all[i]->files = provenFilesOf(*all[i]->entry, folder, namesGenerator); });
    for (const Listed* each : all) {
      for (const ShippedFile& file : each->files) contents_[file.path] = file.content;
      for (const std::string& part : pathsAt(*each->entry, "generated")) generated_.insert(part);
    }
    if (!manifest.contains("outdated") || !manifest["outdated"].is_object()) return;
    for (const auto& item : manifest["outdated"].items()) {
      std::vector<std::string> path;
      addShippedPaths(item.key(), path);
      if (path.empty()) continue;
      const FileContent content = contentOnDisk(folder + path[0]);
      if (item.value() == content.digest.hex(16)) contents_[path[0]] = content;
    }
  }

  void adoptFiles() {
    for (const auto& [path, listed] : listed_) {
      for (const ShippedFile& file : listed.files) adopt(file);
      for (const ShippedFile& file : copiesOf(*listed.entry)) adopt(file);
      for (const std::string& file : pathsAt(*listed.entry, "uses")) adopt({file, contents_[file]});
    }
  }

  void recoverNodes(Store& store, Catalog& catalog) {
    for (const auto& [path, listed] : listed_) {
      if (generated_.contains(path) || isSubEntry(path, listed)) continue;
      GraphNode node;
      add(path, node.shipment, catalog);
      for (const std::string& part : pathsAt(*listed.entry, "generated")) add(part, node.shipment, catalog);
      const std::string prefix = path + '#';
      for (auto inner = listed_.lower_bound(prefix); inner != listed_.end() && inner->first.starts_with(prefix);
           ++inner) {
        if (isSubEntry(inner->first, inner->second)) add(inner->first, node.shipment, catalog);
      }
      for (const std::string& file : pathsAt(*listed.entry, "uses"))
        node.shipment.uses.push_back({file, contents_[file]});
      node.shipment.copies = copiesOf(*listed.entry);
      output_.hold(node.shipment, 1);
      store.put(StoreTable::Nodes, path, packed(node));
      store.put(StoreTable::Dirty, path);
    }
  }

 private:
  struct Listed {
    const Json* entry = nullptr;
    std::vector<ShippedFile> files = {};
  };

  // Such as a sprite, which is listed as "sheet.png#name".
  static bool isSubEntry(const std::string& path, const Listed& listed) {
    return listed.files.empty() && path.find('#') != path.npos;
  }

  void adopt(const ShippedFile& file) {
    using enum OutputFolder::Origin;
    const OutputFolder::File known = output_.find(file.path).value_or(OutputFolder::File());
    const bool isNews = known.origin == None || (file.content.digest != Digest() && file.content != known.content);
    if (isNews) output_.adopt(file.path, file.content, borrowed_.contains(file.path) ? Borrowed : Written);
  }

  void add(const std::string& path, Shipment& shipment, Catalog& catalog) {
    const auto listed = listed_.find(path);
    if (listed == listed_.end()) return;
    const Json& entry = *listed->second.entry;
    const std::string type = textAt(entry, "type");
    const bool isShared = generated_.contains(path) && textAt(entry, "guid") == deriveGuid(path);
    catalog.add({.path = path, .type = type, .text = toText(entry)}, nullptr);
    shipment.entries.push_back({path, isShared ? "" : toLower(textAt(entry, "guid"))});
    std::ranges::copy(listed->second.files, std::back_inserter(shipment.files));
  }

  std::vector<ShippedFile> copiesOf(const Json& entry) {
    std::vector<ShippedFile> copies;
    if (!entry.contains("copies") || !entry["copies"].is_object()) return copies;
    for (const auto& item : entry["copies"].items()) {
      std::vector<std::string> paths;
      addShippedPaths(Json::array({item.key(), item.value()}), paths);
      if (paths.size() == 2) copies.push_back({paths[0], contents_[paths[contents_.contains(paths[0]) ? 0 : 1]]});
    }
    return copies;
  }

  OutputFolder& output_;
  std::map<std::string, Listed> listed_;
  std::map<std::string, FileContent> contents_;
  std::set<std::string> generated_;
  std::set<std::string> borrowed_;
};

}  // namespace

void checkNewOutputFolder(const Project& project, const Registry& registry) {
  const Path& folder = project.output;
  if (isTaken(folder / kManifestName) && !holdsOwnManifest(folder)) throw foreignManifestIn(folder);
  if (isOutputFolder(folder)) return;
  // No build looks into an output folder, so any sources in it would be hidden from then on.
  Project elsewhere = project;
  elsewhere.output = project.root / "dist";
  const bool hidesSources = folder != elsewhere.output && isSourcePlace(elsewhere, folder / "any.png");
  const std::optional<Path> source = findFileBelow(folder, [&](const std::string& name) {
    return name.ends_with(kSidecarSuffix) || name == kConfigName ||
           (hidesSources && !isBookkeeping(name) && registry.importerFor(name, false));
  });
  if (!source) return;
  throw Error(
      "project.output",
      fmt::format("holds sources, such as {}, so a build cannot write to it", source->relativeTo(folder).text()),
      "Choose a folder of its own, or name this one under \"exclude\" in smelt.json.")
      .in(folder);
}

void addOutdatedFiles(const Shipment& lastGood, const Graph& graph, const OutputFolder& output,
                      std::map<std::string, std::string>& hashes) {
  const auto digestOf = [&](const ShippedFile& file) {
    return output.find(file.path).value_or(OutputFolder::File()).content.digest;
  };
  std::set<Digest> originals;
  for (const ShippedFile& file : lastGood.uses) {
    originals.insert(digestOf(file));
    const bool isListed = !graph.valuesOf(placeKey(file.path), 1).empty() ||
                          std::ranges::count(lastGood.files, file.path, &ShippedFile::path) > 0;
    if (!isListed) hashes[file.path] = digestOf(file).hex(16);
  }
  for (const ShippedFile& copy : lastGood.copies) {
    if (!originals.contains(digestOf(copy))) hashes[copy.path] = digestOf(copy).hex(16);
  }
}

void recoverFromManifest(const Path& folder, Store& store, Catalog& catalog, OutputFolder& output) {
  const Json manifest = readManifest(folder);
  if (!listsAssets(manifest)) return;
  Recovery recovery(manifest, folder, output);
  recovery.adoptFiles();
  recovery.recoverNodes(store, catalog);
}

void adoptFromManifest(const Path& folder, OutputFolder& output) {
  const Json manifest = readManifest(folder);
  if (!manifest.is_null() && !holdsOwnManifest(folder)) throw foreignManifestIn(folder);
  if (listsAssets(manifest)) Recovery(manifest, folder, output).adoptFiles();
}

}  // namespace smelt
