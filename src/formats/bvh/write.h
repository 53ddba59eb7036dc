#pragma once

#include <string>

#include "model/model.h"

namespace smelt {

/// The skeleton in its bind pose, and the clip sampled at `fps`, in centimetres. Scale and morphs have no place in it.
std::string writeBvh(const Model& model, const Clip& clip, double fps);

}  // namespace smelt
