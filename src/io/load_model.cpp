#include "io/load_model.h"

#include <algorithm>

#include <fmt/core.h>

#include "assembly/outfit_file.h"
#include "formats/bvh/read.h"
#include "formats/fbx/read.h"
#include "formats/gltf/read.h"
#include "formats/obj/read.h"
#include "formats/pmx/read.h"
#include "formats/unity/anim.h"
#include "packs/unreal/load.h"

namespace smelt {
namespace {

struct Source {
  ByteView bytes;
  const SharedBytes& owner;
  const Path& path;
  Files& files;
  const LoadOptions& options;
  Report& report;
};

Model loadGltf(const Source& in) { return readGltf(in.bytes, in.path, in.files, in.report); }
Model loadObj(const Source& in) {
  return readObj(in.bytes, in.path, in.files, in.report, obj::Parts::ObjectsAndGroups, in.options.encoding);
}
Model loadBvh(const Source& in) { return readBvh(in.bytes, in.report, in.options.encoding); }
Model loadFbx(const Source& in) {
  return readFbx(in.bytes, in.path, in.files,
                 {.fps = in.options.fps, .clipsOnly = in.options.clipsOnly, .encoding = in.options.encoding},
                 in.report);
}
Model loadPmx(const Source& in) { return readPmx(in.bytes, in.path, in.files, in.report); }
Model loadAnim(const Source& in) { return readUnityAnim(in.bytes, in.options.fps, in.report); }
Model loadUnreal(const Source& in) {
  return readUnrealModel(in.owner, in.path, in.files, in.options.unreal, in.options.clipsOnly, in.report);
}
Model loadOutfit(const Source& in) {
  const auto loadPart = [&](const Path& part, Report& report) { return loadModel(part, in.files, report, in.options); };
  return *readOutfit(in.path, in.files, loadPart, in.report)->model;
}

struct ModelFormat {
  std::string_view extension;
  Model (*read)(const Source&);
};

constexpr ModelFormat kFormats[] = {
    {".glb", loadGltf},  {".gltf", loadGltf},     {".vrm", loadGltf},
    {".vrma", loadGltf}, {".fbx", loadFbx},       {".obj", loadObj},
    {".bvh", loadBvh},   {".pmx", loadPmx},       {".outfit.json", loadOutfit},
    {".anim", loadAnim}, {".uasset", loadUnreal}, {".umap", loadUnreal},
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
  const std::string extension = isOutfitFile(path) ? ".outfit.json" : extensionOf(path);
  const auto* format = std::ranges::find(kFormats, extension, &ModelFormat::extension);
  return format == std::end(kFormats) ? nullptr : format;
}

}  // namespace

Settings declareEncoding(std::string& encoding) {
  return {{.name = "encoding",
           .flag = "--encoding NAME",
           .field = &encoding,
           .help = "The code page of FBX, OBJ and BVH names that are not UTF-8, such as shift_jis"}};
}

bool isModelFile(const Path& path) {
  return formatOf(path) != nullptr && !isUnityClip(path) && !isUnrealPackage(path) && extensionOf(path) != ".vrma";
}

std::vector<std::string_view> modelExtensions() {
  std::vector<std::string_view> extensions;
  for (const ModelFormat& format : kFormats) extensions.push_back(format.extension);
  return extensions;
}

bool isUnityClip(const Path& path) { return extensionOf(path) == ".anim"; }

bool isAuthoringFormat(const Path& path) {
  return std::ranges::count(kAuthoringFormats, extensionOf(path), &AuthoringFormat::extension) > 0;
}

void rejectAuthoringFormat(const Path& path) {
  const auto* format = std::ranges::find(kAuthoringFormats, extensionOf(path), &AuthoringFormat::extension);
  if (format == std::end(kAuthoringFormats)) return;
  throw Error("model.export-needed", fmt::format("is a {} file, which smelt does not read", format->name),
              std::string(format->advice));
}

Model loadModel(const Path& path, Files& files, Report& report, const LoadOptions& options) {
  rejectAuthoringFormat(path);
  const SharedBytes bytes = files.read(path);
  const ModelFormat* format = formatOf(path);
  if (!format) {
    std::string known;
    for (const ModelFormat& each : kFormats) known += fmt::format(" {}", each.extension);
    throw Error("model.unknown-format", "is not in a model format that smelt knows", "It reads:" + known);
  }
  if (bytes->empty()) throw Error("file.empty", "is empty", "Copy or export it again.");
  return format->read({*bytes, bytes, path, files, options, report});
}

}  // namespace smelt
