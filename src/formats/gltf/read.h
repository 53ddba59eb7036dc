#pragma once

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// Reads glTF 2.0 as JSON or GLB (so VRM too). `path` locates the files that it refers to.
/// Tables keep the file's order, so unknown extensions that index them stay right.
Model readGltf(ByteView bytes, const Path& path, Files& files, Report& report);

}  // namespace smelt
