#pragma once

#include <optional>

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

struct FbxOptions {
  /// Clips are sampled at just this rate. Unset, at the file's own rate (30 at least) and at its keys.
  std::optional<double> fps;
  /// For a file that is read only for its skeleton and clips: no materials, and no word of what else is lost.
  bool clipsOnly = false;
};

/// Reads binary or text FBX, versions 6100 to 7700. `path` is where `bytes` came from; textures are looked for near it.
Model readFbx(ByteView bytes, const Path& path, Files& files, const FbxOptions& options, Report& report);

}  // namespace smelt
