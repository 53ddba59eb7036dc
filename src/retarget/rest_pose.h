#pragma once

#include "model/model.h"

namespace smelt::rig {

enum class RestPose : uint8_t {
  Kept,  // the file was saved at rest
  Rebuilt,
  FacingGuessed,  // rebuilt, but nothing says which way is forward
  Unknown,        // it is no humanoid, so its saved pose has to do
};

/// For a file of clips without a skin, whose nodes may have been saved in any pose: stands them in a T at the origin.
/// The clips play as before.
RestPose restoreRestPose(Model& model);

}  // namespace smelt::rig
