#pragma once

#include <optional>

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

struct FbxOptions {
  /// Clips are sampled at just this rate. Unset, at the file's own rate (30 at least) and at its keys.
  std::optional<double> fps;
  /// Off for a file that is read only for its skeleton and clips, whose textures nobody needs.
  bool materials = true;
};

/// Reads binary or text FBX, versions 6100 to 7700. `path` is where `bytes` came from; textures are looked for near it.
Model readFbx(ByteView bytes, const Path& path, Files& files, const FbxOptions& options, Report& report);

}  // namespace smelt
