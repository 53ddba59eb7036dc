#pragma once

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// Reads Wavefront OBJ with its MTL files. Each object or group becomes a node. Units are taken as metres, Y up.
Model readObj(ByteView bytes, const Path& path, Files& files, Report& report);

}  // namespace smelt
