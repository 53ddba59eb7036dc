#pragma once

#include <optional>

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

/// A span of a take, in frames at the file's own rate.
struct FbxClipRange {
  std::string name;
  std::string take;
  double firstFrame = 0;
  double lastFrame = 0;
};

struct FbxOptions {
  /// Clips are sampled at just this rate. Unset, at the file's own rate (30 at least) and at its keys.
  std::optional<double> fps;
  /// For a file that is read only for its skeleton and clips: no materials, and no word of what else is lost.
  bool clipsOnly = false;

  // To follow an engine's import of the same file.
  double scale = 1;
  bool useFileUnit = true;          // if not, a unit is a metre
  bool keepLocalAxes = false;       // only the top nodes turn to Y up, as they always do in a file with bones
  bool partsInFaceOrder = false;    // primitives come in the order of their first faces, not of their slots
  bool localOrigins = true;         // added nodes carry the offset of what lies too far away for a float
  std::vector<FbxClipRange> clips;  // if any, these replace the takes

  std::string encoding;  // of names that are not UTF-8
};

/// Reads binary or text FBX, versions 6100 to 7700. `path` is where `bytes` came from; textures are looked for near it.
Model readFbx(ByteView bytes, const Path& path, Files& files, const FbxOptions& options, Report& report);

}  // namespace smelt
