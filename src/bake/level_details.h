#pragma once

#include <map>
#include <vector>

#include "bake/model_settings.h"
#include "model/model.h"

namespace smelt {

struct AuthoredDetail {
  std::vector<std::vector<Primitive>> levels;  // after the first
  std::vector<float> distances;                // as kLodDistancesExtension has them; may be empty
};

/// Makes simpler versions of each drawn mesh where that pays, and returns a model of the first of each, one of the
/// second, and so on. Such a mesh is left on a node of its own, whose extras hold `detail`: the `id` that its simpler
/// nodes have too, and the `distances` from its box at which those take over, in its parent's space.
std::vector<Model> makeDetails(Model& level, const std::map<MeshId, AuthoredDetail>& authored,
                               const std::vector<bool>& kept, const ModelSettings& settings);

}  // namespace smelt
