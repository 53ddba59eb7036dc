#pragma once

#include <deque>

#include "formats/unreal/component.h"
#include "packs/unreal/level.h"

namespace smelt::unreal {

/// Finds what the objects of a placed Blueprint take from its class and that class's ancestors.
class Templates {
 public:
  Templates(const Content& content, Report& report) : content_(content), report_(report) {}

  /// `object` is `actor` or one of its components.
  Layers layersOf(const PackageFile& file, const Export& actor, const Export& object);

 private:
  const PackageFile* open(const std::string& path, const PackageFile& from);

  const Content& content_;
  Report& report_;
  std::map<std::string, std::optional<PackageFile>> blueprints_;
};

constexpr size_t kMaxPlacements = 1 << 21;

/// Throws "unreal.too-large" past that many meshes and lights.
void checkPlacements(size_t count);

/// A level that another shows within itself.
struct Sublevel {
  std::string path;
  Placement world;
  std::string folder;
};

/// The actors in a map's packages: its own, and then those of its external actors.
Level readActors(const std::deque<PackageFile>& files, Templates& templates, std::vector<Sublevel>& sublevels,
                 Report& report);

}  // namespace smelt::unreal
