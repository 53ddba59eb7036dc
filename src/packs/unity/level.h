#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <glm/ext/quaternion_double.hpp>
#include <glm/mat4x4.hpp>

#include "model/model.h"
#include "packs/unity/prefab_library.h"

namespace smelt::unity {

/// Which of a scene's instances and plain objects to take.
struct Selection {
  std::optional<std::string> filter;  // a regular expression for the prefab's path, the name or the group
  std::optional<std::string> group;   // a part of the group
  std::vector<double> region;         // x0, z0, x1, z1 in Unity's space; empty for everywhere
  bool includeInactive = false;
};

/// Where an object is in the world, in Unity's space.
struct Placement {
  glm::dmat4 matrix{1};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 signs{1};  // of the scales of it and its ancestors, multiplied

  Placement of(const GameObject& child) const;
  /// The nearest position, rotation and scale, as Unity's own world values are.
  Transform transform() const;
};

/// A scene's objects, placed and selected.
struct Level {
  struct State {
    Placement world;
    bool placed = false;  // not removed, nor its own ancestor
    bool active = false;  // with all its ancestors
    bool approximate = false;
    bool selected = false;
  };

  Prefab scene;
  std::vector<uint32_t> order;  // parents first
  std::vector<State> states;    // by object
  size_t inactive = 0;          // instances and plain meshes that were left out for it

  /// The names of the object's ancestors: "Static/Roads".
  std::string groupOf(uint32_t object) const;
  /// Whether the object's mesh is in the result.
  bool shows(uint32_t object) const;
};

/// `assets` gives the paths that a filter sees.
Level placeObjects(Prefab scene, const Selection& selection, Report& report, Assets* assets = nullptr);

/// Only a game gets what game_parts.h adds.
enum class Purpose : uint8_t { Looks, Game };

/// The level as one model. Each mesh is there once for each set of materials that it is shown with.
Model modelOf(const Level& level, PrefabLibrary& library, Assets& assets, const std::optional<Path>& materialFolder,
              Purpose purpose = Purpose::Looks);

enum class Handedness : uint8_t { X, Z, None };

/// The level as JSON: a table of prefabs, and their instances.
std::string jsonOf(const Level& level, Handedness handedness, PrefabLibrary& library, Assets& assets);

}  // namespace smelt::unity
