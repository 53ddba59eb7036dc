#include "formats/unreal/clip.h"
#include "formats/unreal/material.h"
#include "formats/unreal/mesh.h"
#include "formats/unreal/texture.h"
#include "packs/unreal/content.h"
#include "packs/unreal/inspect.h"
#include "packs/unreal/load.h"

namespace smelt {
namespace {

using namespace unreal;

void describeClip(const Package& package, Metrics& metrics) {
  const ClipInfo info = readClipInfo(package);
  MetricList events;
  for (const ClipEvent& event : info.events) {
    events.emplace_back(
        Metrics{{"kind", event.kind}, {"name", event.name}, {"time", event.time}, {"duration", event.duration}});
  }
  metrics.insert(metrics.end(), {{"dataModel", dataModelOf(package)},
                                 {"seconds", info.seconds},
                                 {"interpolation", info.stepped ? "step" : "linear"},
                                 {"rootMotion", info.rootMotion},
                                 {"additive", info.additive},
                                 {"events", std::move(events)}});
  const Motion motion = readMotion(package);
  metrics.insert(metrics.end(), {{"fps", motion.fps}, {"keys", motion.keys}, {"tracks", motion.bones.size()}});
}

void describeMesh(const Package& package, Metrics& metrics) {
  const MeshAsset mesh = readMeshAsset(package);
  MetricList levels;
  for (const MeshLevel& level : mesh.levels) {
    levels.emplace_back(Metrics{{"level", levels.size()},
                                {"sourceBytes", level.source.size},
                                {"packing", level.source.size ? level.source.codecName() : "no source"}});
  }
  MetricList slots;
  for (const MaterialSlot& slot : mesh.slots)
    slots.emplace_back(Metrics{{"name", slot.name}, {"material", slot.material}});
  metrics.insert(metrics.end(),
                 {{"bones", mesh.bones.size()}, {"lods", std::move(levels)}, {"slots", std::move(slots)}});
}

void describeTexture(const Package& package, const Oodle& oodle, Metrics& metrics) {
  const TextureAsset texture = readTextureAsset(package);
  metrics.insert(metrics.end(), {{"width", texture.width},
                                 {"height", texture.height},
                                 {"format", texture.format},
                                 {"compression", texture.compression},
                                 {"settings", texture.settings},
                                 {"srgb", texture.srgb},
                                 {"sourceBytes", texture.source.size},
                                 {"packing", texture.source.codecName()}});
  if (texture.source.codec == Payload::Codec::Oodle) metrics.emplace_back("oodle", oodle.file());
}

void describeMaterial(const Package& package, Metrics& metrics) {
  const MaterialAsset material = readMaterialAsset(package);
  MetricList parameters;
  for (const Term& term : material.values) {
    const glm::vec4& value = term.value;
    parameters.emplace_back(
        Metrics{{"name", term.parameter},
                {"value", term.kind == Term::Kind::Texture  ? Metric(term.texture)
                          : term.kind != Term::Kind::Vector ? Metric(value.x)
                                                            : MetricList{value.r, value.g, value.b, value.a}}});
  }
  metrics.insert(metrics.end(), {{"parent", material.parent}, {"parameters", std::move(parameters)}});
}

}  // namespace

bool describeUnrealPackage(const Path& file, Files& files, const UnrealOptions& options, Report& report) {
  const PackageFile source{file, readPackage(files.read(file))};
  const Package& package = source.package;
  const std::string& type = package.asset().className;
  Metrics metrics{{"engine", package.engine},
                  {"packageVersion", package.versions.isUe4() ? package.versions.ue4 : package.versions.ue5},
                  {"class", type}};
  if (type == "AnimSequence" || type == "SkeletalMesh") {
    const std::string skeleton = skeletonPathOf(package);
    const std::optional<Path> found = Content(files, options.contentRoot).find(skeleton, source);
    metrics.emplace_back("skeleton", skeleton);
    metrics.emplace_back("skeletonFile", options.skeleton.value_or(found.value_or("")));
  }
  // What was learnt before a fault is still worth showing.
  const bool isReadable = report.attempt({}, [&] {
    if (type == "AnimSequence") describeClip(package, metrics);
    if (type == "SkeletalMesh" || type == "StaticMesh") describeMesh(package, metrics);
    if (type == "Texture2D") describeTexture(package, Oodle(options.oodle), metrics);
    if (type == "Material" || type == "MaterialInstanceConstant") describeMaterial(package, metrics);
    if (type == "ObjectRedirector") metrics.emplace_back("movedTo", destinationOf(package));
  });
  report.set("unreal", std::move(metrics));
  return isReadable && isUnrealModelClass(type);
}

}  // namespace smelt
