#include "builder/entries.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "config/guid.h"
#include "core/text.h"
#include "importers/atlas/atlas_importer.h"
#include "importers/model/unity_importer.h"

namespace smelt {
namespace {

using Assets = std::span<Asset* const>;  // in path order

std::optional<size_t> indexOfPath(Assets assets, const std::string& path) {
  const auto found = std::ranges::lower_bound(assets, path, {}, &Asset::path);
  return found != assets.end() && (*found)->path == path ? std::optional(found - assets.begin()) : std::nullopt;
}

std::string guidOf(const Asset& asset) { return asset.guid.empty() ? deriveGuid(asset.path) : toLower(asset.guid); }

Error unknownEntry(const Path& sourceFolder, const std::string& word) {
  const Path file = sourceFolder / Path(word).withoutRoot();
  if (!stampOf(file) || isFolder(file))
    return {"project.unknown-entry", fmt::format("the entry \"{}\" names no asset", word)};
  return {"project.unreadable-entry",
          fmt::format("the entry \"{}\" is no file that smelt reads or ships, so what it uses is unknown", word),
          "List what it loads as entries, or name those in a JSON file."};
}

std::vector<size_t> findEntries(const Path& sourceFolder, Assets assets, const std::vector<std::string>& words,
                                bool areChecked) {
  std::vector<size_t> entries;
  for (const std::string& word : words) {
    const size_t before = entries.size();
    const std::optional<size_t> exact = indexOfPath(assets, word.starts_with('/') ? word : '/' + word);
    if (exact) entries.push_back(*exact);
    for (size_t i = 0; !exact && i < assets.size(); ++i) {
      if (isGuid(word) ? guidOf(*assets[i]) == toLower(word) : matchesAsset(word, assets[i]->name()))
        entries.push_back(i);
    }
    if (entries.size() == before && !areChecked) throw unknownEntry(sourceFolder, word);
  }
  return entries;
}

std::vector<bool> findUnreached(Assets assets, std::vector<size_t> next) {
  // By GUID, and by path in folded case. A GUID also leads to the asset that its mesh, material or sprite comes from.
  std::multimap<std::string, size_t> owners;
  std::vector<size_t> atlases;
  for (size_t i = 0; i < assets.size(); ++i) {
    owners.emplace(guidOf(*assets[i]), i);
    owners.emplace(foldCase(assets[i]->path), i);
    for (const std::string& guid : assets[i]->innerGuids) owners.emplace(toLower(guid), i);
    if (assets[i]->importer->type == "atlas") atlases.push_back(i);
  }
  // An image that only a model samples is no sprite.
  std::vector<bool> isSprite(assets.size());
  const auto reachAtlases = [&](size_t image) {
    if (assets[image]->importer->type != "texture" || isSprite[image]) return;
    isSprite[image] = true;
    std::ranges::copy_if(atlases, std::back_inserter(next),
                         [&](size_t atlas) { return atlasHolds(*assets[atlas], *assets[image]); });
  };
  for (const size_t entry : std::vector(next)) reachAtlases(entry);
  std::vector<bool> unreached(assets.size(), true);
  while (!next.empty()) {
    const size_t i = next.back();
    next.pop_back();
    if (!unreached[i]) continue;
    unreached[i] = false;
    const bool onlySamples = assets[i]->importer->isReadOnlyIfReached;
    for (const std::string& link : assets[i]->links) {
      for (auto [owner, end] = owners.equal_range(foldCase(link)); owner != end; ++owner) {
        next.push_back(owner->second);
        if (!onlySamples) reachAtlases(owner->second);
      }
    }
  }
  return unreached;
}

// What links to a model, a scene or a prefab by its path or its own GUID is known by now. A model may also be reached
// through the GUID of a part, which only reading it tells.
std::vector<bool> findUnreadable(Assets assets, const std::vector<size_t>& entries) {
  std::vector<bool> leftOut = findUnreached(assets, entries);
  bool namesGuids = false;
  for (size_t i = 0; i < assets.size(); ++i) namesGuids |= !leftOut[i] && std::ranges::any_of(assets[i]->links, isGuid);
  for (size_t i = 0; i < assets.size(); ++i) {
    const bool mayWait =
        assets[i]->importer->isReadOnlyIfReached ? !namesGuids : isUnityLevelName(extensionOf(assets[i]->path));
    leftOut[i] = leftOut[i] && mayWait;
  }
  return leftOut;
}

}  // namespace

void settleEntries(Project& project, const std::vector<std::string>& words) {
  if (!words.empty()) project.entries = words;
  for (std::string& word : project.entries) {
    if (stampOf(project.source / Path(word).withoutRoot())) {
      word = toNfc(word);
      continue;
    }
    const Path file = realPath(words.empty() ? project.root / word : Path(word));
    word = toNfc(stampOf(file) && !isFolder(file) && isWithin(file, project.source)
                     ? '/' + file.relativeTo(project.source).text()
                     : word);
  }
}

Selection selectReached(const Project& project) {
  return [source = project.source, words = project.entries](Step next, Assets assets) {
    // An entry that failed to be read has said so, and is gone by the second time.
    const std::vector<size_t> entries = findEntries(source, assets, words, next != Step::Read);
    return next == Step::Read ? findUnreadable(assets, entries) : findUnreached(assets, entries);
  };
}

}  // namespace smelt
