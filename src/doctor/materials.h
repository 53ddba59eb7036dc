#pragma once

#include "doctor/finding.h"
#include "model/model.h"

/// Each fix returns how many materials it changed.
namespace smelt {

/// How much of an image is see-through, as shares of its texels.
struct AlphaShares {
  double clear = 0;
  double partial = 0;
};

/// By image; empty for one that is no base colour map or cannot be decoded.
using AlphaByImage = std::vector<std::optional<AlphaShares>>;
AlphaByImage measureAlpha(const Model& model);

void checkMaterials(const Model& model, const AlphaByImage& alpha, Findings& findings);

size_t dropSelfLighting(Model& model);
size_t dropFalseMetal(Model& model);
size_t clampSpecular(Model& model);
size_t makeUnlit(Model& model);

/// Gives each material the alpha mode that its alpha calls for; if `invisibleOnly`, just where that changes no pixel.
size_t correctAlphaModes(Model& model, const AlphaByImage& alpha, bool invisibleOnly);

}  // namespace smelt
