#pragma once

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// MikuMikuDance has no unit; this is the customary one.
constexpr float kMetresPerPmxUnit = 0.08f;

/// Reads PMX 2.0 or 2.1. Bones, materials, morphs, rigid bodies and joints keep their indices, and faces their order.
Model readPmx(ByteView bytes, const Path& path, Files& files, Report& report);

}  // namespace smelt
