#pragma once

#include "bake/model_settings.h"
#include "geometry/round_positions.h"
#include "model/model.h"

namespace smelt {

/// Orders the vertices and, if the model is to be compressed, rounds them and its clips as far as the settings allow.
/// `uvTolerance` scales the error of the first UV set further.
void packForDownload(Model& model, const ModelSettings& settings, bool compress, const PositionRounding& rounding,
                     float uvTolerance = 1);

}  // namespace smelt
