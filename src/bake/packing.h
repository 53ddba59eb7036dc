#pragma once

#include "bake/model_settings.h"
#include "model/model.h"

namespace smelt {

/// Orders the vertices and, if the model is to be compressed, rounds them and its clips as far as the settings allow.
/// `size` is the diagonal, in metres, that the error of positions is measured against.
void packForDownload(Model& model, const ModelSettings& settings, bool compress, float size);

}  // namespace smelt
