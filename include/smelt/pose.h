#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "smelt/model.h"

namespace smelt {

/// A frame of a material that goes by a name of the host's own. A MaterialResolver says which material that is.
struct NamedMaterialFrame {
  std::string material;
  int frame = 0;
  int sprite = 0;
};

/// The material that a name stands for, or none to ignore it.
using MaterialResolver = std::function<MaterialId(std::string_view name)>;

/// The standard resolver: the material of that name, else of that number. `model` must outlive it.
MaterialResolver materialsOf(const Model& model);

/// Values for some of a model's bones, morphs, chains and materials. The rest stay as they are.
struct PartialPose {
  std::vector<std::pair<NodeId, Transform>> bones;  // each against its parent
  std::vector<std::pair<MorphId, float>> morphs;
  std::vector<std::pair<IkChainId, bool>> ikEnabled;
  std::vector<MaterialFrame> frames;
  std::vector<NamedMaterialFrame> namedFrames;
};

/// An animation that the host computes.
struct PoseSampler {
  float duration = 0;  // seconds
  std::function<PartialPose(float time)> at;
};

}  // namespace smelt
