#pragma once

#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// One clip of a humanoid as a VRM animation: the bones that have a role, in a T-pose that faces +Z, and the morphs as
/// expressions. Throws "avatar.not-humanoid".
Model toVrmAnimation(const Model& model, const Clip& clip, double fps, Report& report);

}  // namespace smelt
