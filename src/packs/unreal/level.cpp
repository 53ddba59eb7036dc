#include "packs/unreal/level.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"
#include "packs/unreal/actors.h"

namespace smelt::unreal {
namespace {

constexpr size_t kMaxLevelDepth = 16;

class LevelReader {
 public:
  LevelReader(const Content& content, Report& report)
      : content_(content), report_(report), templates_(content, report) {}

  Level read(const PackageFile& map) {
    // Levels that show each other many times would take all memory, so they are counted first.
    Map& top = load(map, 0);
    checkPlacements(top.placements);
    Level level;
    for (const auto& [file, each] : maps_) {
      for (const auto& [kind, count] : each.own.leftOut) level.leftOut[kind] += count;
    }
    place(top, {}, "", level);
    return level;
  }

 private:
  struct Map {
    Level own;
    std::vector<std::pair<Sublevel, const Map*>> sublevels;
    size_t placements = 0;  // with those of its sublevels
    size_t depth = 0;       // of the sublevels below it
    bool isLoaded = false;
  };

  static void addStreamed(const Package& package, std::vector<Sublevel>& sublevels) {
    for (const Export& object : package.exports) {
      const Export* outer = package.exportAt(object.outer);
      if (!object.className.starts_with("LevelStreaming") || !outer || outer->className != "World") continue;
      const Properties streaming = readObject(package, object).properties;
      std::optional<Archive> asset = streaming.open("WorldAsset");
      if (!asset) continue;
      const std::string path = asset->softPackage();
      sublevels.push_back({path, placementOf(streaming.child("LevelTransform")), assetNameOf(path)});
    }
  }

  Map& load(const PackageFile& file, size_t depth) {
    const auto [entry, isNew] = maps_.try_emplace(absolutePath(file.file).normal());
    Map& map = entry->second;
    if (!isNew && !map.isLoaded) throw damaged("it is a sublevel of itself");
    if (depth + map.depth > kMaxLevelDepth)
      throw Error("unreal.too-large", fmt::format("its sublevels nest more than {} deep", kMaxLevelDepth));
    if (!isNew) return map;
    if (!file.package.exportOfClass("Level"))
      throw Error("unreal.not-a-level", fmt::format("is of the class {}, not a level", file.package.asset().className));

    std::deque<PackageFile> files{file};
    for (const Path& actor : content_.externalActorsOf(file)) {
      try {
        files.push_back(content_.read(actor));
      } catch (const Error& error) {
        report_.warn(error.code(),
                     fmt::format("left out the actor in {}: {}", actor.filename().text(), error.message().text),
                     error.message().advice);
      }
    }
    if (files.size() == 1 &&
        readObject(file.package, *file.package.exportOfClass("Level")).properties.flag("bUseExternalActors")) {
      report_.warn(
          "unreal.missing-actors",
          fmt::format("{} keeps its actors in files of their own, which were not found", file.file.stem().text()),
          "Keep the folder __ExternalActors__ in the Content folder.");
    }
    std::vector<Sublevel> sublevels;
    map.own = readActors(files, templates_, sublevels, report_);
    for (const Actor& actor : map.own.actors) {
      for (const LevelPart& part : actor.parts) map.placements += std::max<size_t>(part.copies.size(), 1);
    }
    addStreamed(file.package, sublevels);
    for (Sublevel& sublevel : sublevels) addSublevel(map, std::move(sublevel), file, depth);
    map.isLoaded = true;
    return map;
  }

  void addSublevel(Map& map, Sublevel sublevel, const PackageFile& from, size_t depth) {
    try {
      const std::optional<PackageFile> found = content_.open(sublevel.path, from, ".umap");
      if (!found) throw Error("unreal.missing-level", "was not found");
      const Map& shown = load(*found, depth + 1);
      map.placements = std::min(map.placements + shown.placements + 1, kMaxPlacements + 1);
      map.depth = std::max(map.depth, shown.depth + 1);
      map.sublevels.emplace_back(std::move(sublevel), &shown);
    } catch (const Error& error) {
      if (error.code() == "unreal.too-large") throw;
      report_.warn(error.code(), fmt::format("left out the sublevel {}: {}", sublevel.path, error.message().text));
    }
  }

  static std::string joined(const std::string& above, const std::string& below) {
    return above.empty() || below.empty() ? above + below : above + "/" + below;
  }

  static void place(const Map& map, const Placement& world, const std::string& folder, Level& level) {
    for (Actor actor : map.own.actors) {
      actor.folder = joined(folder, actor.folder);
      actor.world = world * actor.world;
      for (LevelPart& part : actor.parts) {
        part.world = world * part.world;
        for (Placement& copy : part.copies) copy = world * copy;
      }
      level.actors.push_back(std::move(actor));
    }
    for (const auto& [sublevel, shown] : map.sublevels)
      place(*shown, world * sublevel.world, joined(folder, sublevel.folder), level);
  }

  const Content& content_;
  Report& report_;
  Templates templates_;
  std::map<Path, Map> maps_;
};

}  // namespace

Level readLevel(const PackageFile& map, const Content& content, Report& report) {
  return LevelReader(content, report).read(map);
}

void reportLeftOut(const std::map<std::string, size_t>& kinds, Report& report) {
  std::vector<std::string> names;
  for (const auto& [kind, count] : kinds) names.push_back(count > 1 ? fmt::format("{} ({})", kind, count) : kind);
  if (!names.empty()) report.warn("unreal.left-out", "left out " + listNames(names, names.size()));
}

}  // namespace smelt::unreal
