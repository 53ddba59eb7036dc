#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "smelt/model.h"

namespace smelt {

/// Values for some of a model's bones, morphs, chains and materials. The rest stay as they are.
struct PartialPose {
  std::vector<std::pair<NodeId, Transform>> bones;  // each against its parent
  std::vector<std::pair<MorphId, float>> morphs;
  std::vector<std::pair<IkChainId, bool>> ikEnabled;
  std::vector<MaterialFrame> frames;
};

/// An animation that the host computes.
struct PoseSampler {
  float duration = 0;  // seconds
  std::function<PartialPose(float time)> at;
};

}  // namespace smelt
