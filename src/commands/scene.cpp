#include "commands/scene.h"

#include <algorithm>

#include "core/text.h"
#include "doctor/summary.h"
#include "io/save_model.h"
#include "packs/unity/pattern.h"
#include "packs/unreal/level.h"
#include "packs/unreal/load.h"

namespace smelt {
namespace {

// Mirroring Z is mirroring X and turning half round.
void turnHalfRound(Model& model) {
  const glm::quat half(0, 0, 1, 0);
  for (const NodeId root : model.scenes[0].roots) {
    Transform& local = model.nodes[root].local;
    local.translation *= glm::vec3(-1, 1, -1);
    local.rotation = half * local.rotation;
  }
}

void checkFlags(const SceneJob& job, const Path& output) {
  if (!job.selection.region.empty() && job.selection.region.size() != 4)
    throw Error("usage.invalid", "--region takes four numbers: x0,z0,x1,z1");
  const std::string extension = extensionOf(output);
  if (extension != ".json" && extension != ".glb" && extension != ".gltf")
    throw Error("usage.output", "-o must name a .json, .glb or .gltf");
  if (extension != ".json" && job.handedness == unity::Handedness::None)
    throw Error("usage.invalid", "glTF is right-handed, so --handedness none needs a .json output");
}

// Whether the selected objects name a mesh, or a prefab that could not be read.
bool asksForGeometry(const unity::Level& level) {
  const auto isUnread = [&](const unity::Instance& instance) {
    return instance.source->opaque && level.states[instance.root].selected;
  };
  return std::ranges::any_of(level.scene.instances, isUnread) ||
         std::ranges::any_of(level.order, [&](uint32_t object) { return level.shows(object); });
}

void writeModel(Model model, size_t inactive, const SceneJob& job, const Path& output, Report& report) {
  fixAndCompress(model, {}, job.textures, report);
  for (auto& [name, metric] : summarise(model)) report.set(name, std::move(metric));
  report.set("lights", model.lights.size());
  report.set("inactive", inactive);
  report.set("bytes", saveModel(model, output, Replace::Named));
}

void writeList(const std::string& text, const SceneJob& job, const Path& output, Report& report) {
  writeOutput(output, asBytes(text), replaceFor(job.output.has_value(), job.force));
  report.set("bytes", text.size());
}

// Returns how many actors and components are left out for being switched off.
size_t select(unreal::Level& level, const unity::Selection& selection) {
  const std::unique_ptr<RE2> filter = selection.filter ? unity::patternOf(*selection.filter, "--filter") : nullptr;
  const auto isOutside = [&box = selection.region](const unreal::Placement& placement) {
    const glm::dvec3& at = placement.translation;
    return !box.empty() && ((at.x - box[0]) * (at.x - box[2]) > 0 || (at.z - box[1]) * (at.z - box[3]) > 0);
  };
  size_t inactive = 0;
  for (unreal::Actor& actor : level.actors) {
    if (selection.group && foldCase(actor.folder).find(foldCase(*selection.group)) == std::string::npos)
      actor.parts.clear();
    std::erase_if(actor.parts, [&](const unreal::LevelPart& part) {
      const auto matches = [&](const std::string& text) { return RE2::PartialMatch(text, *filter); };
      return (filter && !matches(part.mesh) && !matches(actor.name) && !matches(actor.folder)) ||
             (part.light && isOutside(part.world));
    });
    actor.isEditorOnly &= !selection.includeInactive;
    for (unreal::LevelPart& part : actor.parts) {
      std::erase_if(part.copies, isOutside);
      part.isHidden &= !selection.includeInactive;
      inactive += actor.isEditorOnly || part.isHidden;
    }
  }
  return inactive;
}

void convertUnrealLevel(const SceneJob& job, const Path& output, Report& report) {
  if (job.handedness != unity::Handedness::X || job.index)
    throw Error("usage.invalid", "--handedness and --index are for Unity's scenes");
  Report found;
  Files files;
  const unreal::Content content(files, job.unreal.contentRoot);
  UnrealOptions options = job.unreal;
  options.maxSize = job.textures.maxSize ? job.textures.maxSize : options.maxSize;
  options.lossless = job.textures.wantsKtx2();
  const unreal::PackageFile map = content.read(job.input);
  inFile(job.input, [&] {
    unreal::Level level = unreal::readLevel(map, content, found);
    const size_t inactive = select(level, job.selection);
    if (extensionOf(output) == ".json") return writeList(unreal::jsonOf(level, map, found), job, output, found);
    writeModel(unreal::modelOf(level, map, content, options, found), inactive, job, output, found);
  });
  report.addMessages(found, job.input);
  report.set("output", output.text());
  for (const auto& [name, metric] : found.metrics()) report.set(name, metric);
}

}  // namespace

Settings declare(SceneJob& job) {
  unity::Selection& selection = job.selection;
  const Settings own{
      {.flag = "SCENE", .field = &job.input, .help = "A .unity scene or a .prefab, saved as text, or an Unreal .umap"},
      {.flag = "-o,--output FILE", .field = &job.output, .help = "A .json, .glb or .gltf [<scene>.level.json]"},
      {.flag = "--index,--unity-index FILE",
       .field = &job.index,
       .help = "The table of GUIDs [the unity-index.txt above the scene]"},
      {.flag = "--handedness AXIS",
       .field = &job.handedness,
       .help = "The axis to mirror, or none for Unity's numbers",
       .choices = {"x", "z", "none"}},
      {.flag = "--filter REGEX",
       .field = &selection.filter,
       .help = "Only what matches, by prefab path, name or group"},
      {.flag = "--group NAME", .field = &selection.group, .help = "Only what is below an object of this name"},
      {.flag = "--region X0,Z0,X1,Z1",
       .field = &selection.region,
       .help = "Only what stands in this rectangle, in the engine's own metres"},
      {.flag = "--include-inactive",
       .field = &selection.includeInactive,
       .help = "Also what is switched off or tagged EditorOnly"},
  };
  return own + declareForce(job.force) + declare(job.textures) + declareContent(job.unreal);
}

void convertScene(const SceneJob& job, Report& report) {
  const Path output = job.output.value_or(Path(job.input).withExtension(".level.json"));
  checkFlags(job, output);
  if (isUnrealPackage(job.input)) return convertUnrealLevel(job, output, report);
  Report found;
  Files files;
  unity::MetaScans scans;
  unity::Assets assets(job.input, job.index, files, scans, found);
  inFile(job.input, [&] {
    unity::PrefabLibrary library(assets);
    const unity::Level level = unity::placeObjects(library.read(assets.source()), job.selection, found, &assets);
    if (std::ranges::none_of(level.states, &unity::Level::State::selected))
      found.warn("unity.empty", "no object is left to write");
    if (extensionOf(output) == ".json")
      return writeList(unity::jsonOf(level, job.handedness, library, assets), job, output, found);
    Model model = unity::modelOf(level, library, assets, std::nullopt);
    if (model.meshes.empty() && model.lights.empty() && asksForGeometry(level)) {
      assets.reportMissing();
      report.addMessages(found, job.input);
      throw Error("unity.nothing-read", "none of its prefabs and meshes could be read",
                  "Keep the scene in its project, with the .meta files, and have Unity save assets as text.");
    }
    if (job.handedness == unity::Handedness::Z) turnHalfRound(model);
    writeModel(std::move(model), level.inactive, job, output, found);
  });
  assets.reportMissing();
  report.addMessages(found, job.input);
  report.set("output", output.text());
  for (const auto& [name, metric] : found.metrics()) report.set(name, metric);
}

}  // namespace smelt
