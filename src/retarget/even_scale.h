#pragma once

#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// Whether the scale differs between the axes by more than an exporter's noise.
bool isUneven(const glm::vec3& scale);

/// A bone that turns under an uneven scale is sheared, so no rotation of it can be copied. Where such a scale lies
/// above an arm or a leg, this takes it out of the skeleton: each joint keeps its place, at rest and in each clip, and
/// the skin keeps its shape at rest. Clips are sampled at `fps`.
void evenOutScales(Model& model, double fps, Report& report);

}  // namespace smelt
