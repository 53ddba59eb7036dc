#pragma once

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"
#include "packs/unreal/options.h"

namespace smelt {

/// Whether the name is that of a format that loadModel reads. A .uasset may be anything, and a .vrma ships as it is,
/// so they do not count.
bool isModelFile(const Path& path);

/// Of every type of file that loadModel reads.
std::vector<std::string_view> modelExtensions();

/// Whether it is a Unity `.anim`. loadModel reads one, but it is no model: it has curves and no rest pose.
bool isUnityClip(const Path& path);

/// Whether the name is that of an authoring format that smelt does not read, such as .blend.
bool isAuthoringFormat(const Path& path);
/// Throws advice on what to export, if it is.
void rejectAuthoringFormat(const Path& path);

struct LoadOptions {
  std::optional<double> fps;  // for formats whose curves must be baked; unset, the file's own rate
  bool clipsOnly = false;     // only nodes and clips will be used, so a reader may skip the rest
  UnrealOptions unreal = {};
  std::string encoding = {};  // of the names in an FBX, OBJ or BVH file that are not UTF-8
};

/// `--encoding`, and the sidecar's key.
Settings declareEncoding(std::string& encoding);

/// Reads a model in any format. Errors and messages are left without the model's own path, for the caller to add.
Model loadModel(const Path& path, Files& files, Report& report, const LoadOptions& options = {});

/// Stands in for loadModel where a caller reads its files in a way of its own.
using ModelLoader = std::function<Model(const Path&, Report&, const LoadOptions&)>;

}  // namespace smelt
