#include "packs/unreal/load.h"

#include <map>

#include <fmt/core.h>

#include "core/text.h"
#include "formats/unreal/clip.h"
#include "formats/unreal/texture.h"
#include "model/validate.h"
#include "packs/unreal/level.h"
#include "packs/unreal/materials.h"

namespace smelt {
namespace {

using namespace unreal;

std::vector<Bone> skeletonFor(const PackageFile& clip, const Content& content, Files& files,
                              const UnrealOptions& options) {
  if (const auto& named = options.skeleton)
    return inFile(*named, [&] { return bonesOf(readPackage(files.read(*named))); });
  const std::string path = skeletonPathOf(clip.package);
  const std::optional<PackageFile> found = content.open(path, clip);
  if (!found) {
    throw Error("unreal.missing-skeleton",
                path.empty() ? "is a clip that names no skeleton" : fmt::format("its skeleton {} was not found", path),
                "Name a Skeleton or SkeletalMesh package with --skeleton, or the Content folder with --content-root.");
  }
  return inFile(found->file, [&] { return bonesOf(found->package); });
}

Error notAModel(const Package& package) {
  const std::string& type = package.asset().className;
  return {"unreal.not-a-model", fmt::format("is of the class {}, which is no mesh, skeleton, clip or level", type),
          type == "Texture2D"          ? "`smelt unreal tex` writes its image."
          : type == "ObjectRedirector" ? fmt::format("The asset was moved to {}.", destinationOf(package))
                                       : "`smelt unreal ls` shows what a pack holds."};
}

}  // namespace

Settings declareOodle(std::optional<std::string>& oodle) {
  return {
      {.flag = "--oodle PATH", .field = &oodle, .help = "Unreal: your Oodle library, or an install [$SMELT_OODLE]"}};
}

Settings declareContent(UnrealOptions& options) {
  return Settings{{.flag = "--content-root DIR",
                   .field = &options.contentRoot,
                   .help = "Unreal: the pack's Content folder [found from the file]"}} +
         declareOodle(options.oodle);
}

Settings declareLookups(UnrealOptions& options) {
  return Settings{{.flag = "--skeleton UASSET",
                   .field = &options.skeleton,
                   .help = "Unreal: the Skeleton or SkeletalMesh for clips [the one they name]"}} +
         declareContent(options);
}

Settings declare(UnrealOptions& options) {
  return declareLookups(options) +
         Settings{{.flag = "--lod-level N",
                   .field = &options.lodLevel,
                   .help = "Unreal: the LOD to read",
                   .min = 0,
                   .max = 63},
                  {.flag = "--no-textures", .field = &options.textures, .help = "Unreal: leave the materials grey"},
                  {.flag = "--no-normal-flip",
                   .field = &options.normalFlip,
                   .help = "Unreal: leave normal maps green-down"}};
}

bool isUnrealPackage(const Path& path) { return extensionOf(path) == ".uasset" || isUnrealMap(path); }

bool isUnrealMap(const Path& path) { return extensionOf(path) == ".umap"; }

bool isUnrealModelClass(std::string_view className) {
  return className == "SkeletalMesh" || className == "StaticMesh" || className == "Skeleton" ||
         className == "AnimSequence" || className == "World";
}

Model readUnrealModel(SharedBytes bytes, const Path& path, Files& files, const UnrealOptions& options, bool clipsOnly,
                      Report& report) {
  const PackageFile source{path, readPackage(std::move(bytes))};
  const Package& package = source.package;
  const std::string& type = package.asset().className;
  if (!isUnrealModelClass(type)) throw notAModel(package);
  const Content content(files, options.contentRoot);
  if (type == "World") return modelOf(readLevel(source, content, report), source, content, options, report);
  Model model;
  if (type == "AnimSequence") {
    const Motion motion = readMotion(package);
    const std::vector<Bone> bones = skeletonFor(source, content, files, options);
    model = toModel(bones);
    Clip clip = toClip(readClipInfo(package), motion, bones, report);
    if (clip.tracks.empty()) report.warn("unreal.no-tracks", "is a clip that moves no bone");
    if (!clip.tracks.empty()) model.clips.add(std::move(clip));
  } else if (type == "Skeleton" || (clipsOnly && type == "SkeletalMesh")) {
    model = toModel(unreal::bonesOf(package));
  } else {
    const MeshAsset mesh = readMeshAsset(package);
    model = toModel(mesh, options.lodLevel, readGeometry(package, mesh, options.lodLevel, Oodle(options.oodle), report),
                    report);
    if (options.textures) dressMaterials(model, mesh.slots, source, content, options, report);
  }
  validate(model);
  return model;
}

void checkUnrealPackage(const Path& path, Files& files, const UnrealOptions& options) {
  const PackageFile source{path, readPackage(files.read(path))};
  const std::string& type = source.package.asset().className;
  const Oodle oodle(options.oodle);
  Report unheard;
  if (type == "World") {
    const Content content(files, options.contentRoot);
    checkMeshes(readLevel(source, content, unheard), source, content, oodle);
  } else if (type == "Texture2D") {
    const TextureAsset texture = readTextureAsset(source.package);
    checkSource(texture);
    if (texture.source.needsOodle()) oodle.require();
  } else if (type.ends_with("Mesh")) {
    checkLevel(readMeshAsset(source.package), 0, oodle);
  } else {
    readUnrealModel(source.package.bytes, path, files, options, false, unheard);
  }
}

void addFoldingUnrealMessages(Report& report, const Report& job) {
  std::map<std::string, size_t> unshipped;
  bool toldOfOodle = report.has(kNoOodle);
  for (const Message& message : job.messages()) {
    const bool ofOodle = message.code == kNoOodle && message.severity != Severity::Error;
    if (message.code == kUnrealNotShipped) {
      ++unshipped[message.text];
    } else if (!ofOodle || !std::exchange(toldOfOodle, true)) {
      report.add(message);
    }
  }
  std::vector<std::string> counts;
  for (const auto& [type, count] : unshipped) counts.push_back(fmt::format("{} {}", count, type));
  if (!counts.empty())
    report.note(std::string(kUnrealNotShipped),
                "these Unreal packages do not ship: " + listNames(counts, counts.size()));
}

}  // namespace smelt
