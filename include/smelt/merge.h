#pragma once

#include <span>
#include <string>
#include <vector>

#include "smelt/model.h"
#include "smelt/report.h"

namespace smelt {

/// A model, and what messages call it.
struct NamedModel {
  std::string file;
  Model model;
};

/// Merges the submodels into the first model, in order, by unique id: `ASOBO_unique_id`, else the node's name.
/// Throws the first conflict.
Model mergeSubmodels(std::span<const NamedModel> models, Report& report);

/// Adds to `report`, as errors, every conflict that mergeSubmodels would meet.
void checkSubmodels(std::span<const NamedModel> models, Report& report);

/// The objects and tracks of exactly these nodes, with the bones that their skins need. A root whose parent is left
/// out hangs in a scene that names that parent.
Model extractSubmodel(const Model& model, std::span<const NodeId> nodes, Report& report);

/// Gives each node an id, and each clip a name, that no other has in any letter case. Returns how many it made up.
size_t resolveIds(Model& model);

/// Moves the donors' skinned meshes and clips onto the skeleton of the base's largest skin, by bone name.
/// The weight of a bone that the base lacks moves to the root, with a warning.
Model mergeSkins(const NamedModel& base, std::span<const NamedModel> donors, Report& report);

}  // namespace smelt
