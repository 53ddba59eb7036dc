#include "recipes/load_model.h"

#include <algorithm>

#include <fmt/core.h>

#include "formats/gltf/read.h"

namespace smelt {
namespace {

struct ModelFormat {
  std::string_view extension;
  Model (*read)(ByteView bytes, const Path& path, Files& files, Report& report);
};

constexpr ModelFormat kFormats[] = {
    {".glb", readGltf},
    {".gltf", readGltf},
    {".vrm", readGltf},
};

struct AuthoringFormat {
  std::string_view extension;
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view kUsdAdvice =
    "Open it in Blender or in the program that made it, and export glTF 2.0 (.glb).";
constexpr std::string_view kMayaAdvice = "In Maya, choose File > Export All and save as FBX, with Embed Media.";
constexpr AuthoringFormat kAuthoringFormats[] = {
    {".blend", "Blender", "In Blender, choose File > Export > glTF 2.0 (.glb)."},
    {".max", "3ds Max", "In 3ds Max, choose File > Export and save as glTF, or as FBX with Embed Media."},
    {".ma", "Maya", kMayaAdvice},
    {".mb", "Maya", kMayaAdvice},
    {".c4d", "Cinema 4D", "In Cinema 4D, choose File > Export > glTF."},
    {".dae", "COLLADA", "Export glTF 2.0 (.glb) or FBX from the program that made it."},
    {".usd", "USD", kUsdAdvice},
    {".usda", "USD", kUsdAdvice},
    {".usdc", "USD", kUsdAdvice},
    {".usdz", "USD", kUsdAdvice},
};

const ModelFormat* formatOf(const Path& path) {
  const auto* format = std::ranges::find(kFormats, extensionOf(path), &ModelFormat::extension);
  return format == std::end(kFormats) ? nullptr : format;
}

}  // namespace

bool isModelFile(const Path& path) { return formatOf(path) != nullptr; }

void rejectAuthoringFormat(const Path& path) {
  const auto* format = std::ranges::find(kAuthoringFormats, extensionOf(path), &AuthoringFormat::extension);
  if (format == std::end(kAuthoringFormats)) return;
  throw Error("model.export-needed", fmt::format("is a {} file, which smelt does not read", format->name),
              std::string(format->advice));
}

Model loadModel(const Path& path, Files& files, Report& report) {
  rejectAuthoringFormat(path);
  const SharedBytes bytes = files.read(path);
  const ModelFormat* format = formatOf(path);
  if (!format) {
    std::string known;
    for (const ModelFormat& each : kFormats) known += fmt::format(" {}", each.extension);
    throw Error("model.unknown-format", "is not in a model format that smelt knows", "It reads:" + known);
  }
  if (bytes->empty()) throw Error("file.empty", "is empty", "Copy or export it again.");
  return format->read(*bytes, path, files, report);
}

}  // namespace smelt
