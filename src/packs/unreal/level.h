#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/unreal/collision.h"
#include "formats/unreal/mesh.h"
#include "packs/unreal/content.h"
#include "packs/unreal/options.h"

namespace smelt::unreal {

/// A component that a level can ship: a static mesh, a light or a blocking volume.
struct LevelPart {
  std::string name;
  Placement world;
  std::vector<Placement> copies;        // where its mesh stands in the world: once, or once for each instance
  std::string mesh;                     // its package
  std::vector<MaterialSlot> materials;  // by the mesh's slot; one without a package keeps the mesh's own
  std::optional<Light> light;
  Collision volume;
  std::string collisionProfile;  // empty for the mesh's own
  bool isHidden = false;         // in the game, where it still collides
  bool moves = false;
};

struct Actor {
  std::string name;
  std::string folder;  // in the editor's outliner, below the names of the sublevels that it is in
  Placement world;
  bool isEditorOnly = false;
  std::vector<LevelPart> parts;
};

struct Level {
  std::vector<Actor> actors;              // that have parts
  std::map<std::string, size_t> leftOut;  // how many of each kind
};

/// With the actors that it keeps in files of their own, its sublevels and level instances, and the components that
/// placed Blueprints have from their classes.
Level readLevel(const PackageFile& map, const Content& content, Report& report);

/// One of the engine's basic shapes, which no pack holds, with its collision.
std::optional<std::pair<Mesh, Collision>> engineShape(std::string_view path);

/// The level as one model. Throws "unreal.no-oodle" if a mesh needs that, and "unreal.nothing-read" if none of its
/// meshes can be read. Other meshes that fail are reported and left out.
Model modelOf(const Level& level, const PackageFile& map, const Content& content, const UnrealOptions& options,
              Report& report);

/// Throws what modelOf would, without unpacking a mesh.
void checkMeshes(const Level& level, const PackageFile& map, const Content& content, const Oodle& oodle);

/// The level as JSON: a table of meshes, and their instances.
std::string jsonOf(const Level& level, const PackageFile& map, Report& report);

/// Warns of `kinds`, if there are any.
void reportLeftOut(const std::map<std::string, size_t>& kinds, Report& report);

}  // namespace smelt::unreal
