#include "commands/retarget.h"

#include <fmt/core.h>

#include <fast_float/fast_float.h>
#include "avatar/rig_files.h"
#include "image/codec.h"
#include "io/save_model.h"
#include "packs/unity/load_source.h"
#include "render/filmstrip.h"
#include "reports/pictures.h"
#include "retarget/retarget.h"
#include "retarget/rig_matching.h"

namespace smelt {
namespace {

constexpr int kCell = 224;

RetargetSettings settingsOf(const RetargetJob& job) {
  RetargetSettings settings = job.settings;
  if (settings.from.empty()) throw Error("usage.invalid", "--from must name a donor");
  checkFlagExtension(job.filmstrip, "--filmstrip", ".png");
  if (job.autoMap != "") checkFlagExtension(job.autoMap, "--auto-map", ".json");
  if (job.autoMap && settings.from.size() > 1) throw Error("usage.invalid", "--auto-map takes one donor");
  if (!job.twist) return settings;
  double share = 0;
  const char* end = job.twist->data() + job.twist->size();
  if (job.twist != "off" &&
      (fast_float::from_chars(job.twist->data(), end, share).ptr != end || !(share >= 0 && share <= 1)))
    throw Error("usage.invalid", fmt::format("--twist takes a share from 0 to 1, or off, not \"{}\"", *job.twist));
  settings.twist = share;
  return settings;
}

Metrics describeSkeleton(const std::string& file, const Model& model) {
  const rig::Rig rig(model);
  MetricList rows;
  for (const NodeId id : rig.fileOrder) {
    if (!rig.bones[id].isJoint) continue;
    const glm::vec3 at = glm::round(rig.at(id) * 1e3) / 1e3 + 0.0;
    const NodeId parent = rig.fileParents[id];
    rows.emplace_back(Metrics{{"bone", rig.name(id)},
                              {"parent", parent ? rig.name(parent) : ""},
                              {"x", at.x},
                              {"y", at.y},
                              {"z", at.z},
                              {"skinned", rig.hasFlesh && rig.bones[id].fleshed}});
  }
  return {{"file", file}, {"plan", rig::nameOf(rig::findBody(rig).plan)}, {"bones", rows}};
}

void writeMap(const RetargetJob& job, const Model& model, const Donor& donor, Files& files, Report& report) {
  const rig::Rig target(model);
  const rig::Rig other(donor.model);
  const rig::BoneMap map = matchRigs(target, other, donor.name, job.settings, {}, files, report);
  const std::string text = rig::writeBoneMap(target, other, map);
  const bool isNamed = !job.autoMap->empty();
  const Path path =
      isNamed ? *job.autoMap
              : Path(job.target).withExtension().text() + "-from-" + Path(donor.name).stem().text() + ".map.json";
  try {
    writeOutput(path, asBytes(text), replaceFor(isNamed, job.force));
  } catch (const Error& error) {
    if (error.code() != "output.exists") throw;
    throw Error("map.exists", "is there already, and may hold edits", "To replace it, pass --force.").in(path);
  }
  report.set("output", path.text());
  report.set("map", describeMap(target, other, map));
}

Bytes donorAboveTarget(const Model& model, std::span<const RetargetedClip> clips, int frames, Report& report) {
  checkSheetSize(frames, 2 * clips.size(), kCell);
  const Renderer renderer(model, report);
  std::map<const Donor*, Renderer> donors;
  std::vector<Strip> strips;
  const auto addStrip = [&](const Renderer& drawer, const Clip& clip, const glm::quat& facing) {
    for (Frame& frame : strips.emplace_back(framesOf(drawer, clip, frames)))
      frame.pose = turned(drawer.model(), frame.pose, facing);
  };
  Report ignored;
  for (const RetargetedClip& clip : clips) {
    addStrip(donors.try_emplace(clip.donor, clip.donor->model, ignored).first->second, *clip.source, clip.donorFacing);
    addStrip(renderer, model.clips[clip.clip], clip.targetFacing);
  }
  return encodePng(drawFilmstrips(strips, View::Side, {.pixels = kCell, .ground = true}));
}

void run(const RetargetJob& job, const RetargetSettings& settings, const Path& output, Report& report) {
  const Replace replace = replaceFor(job.output.has_value(), job.force);
  if (!job.skeletons && !job.autoMap) checkReplaceable(output, replace);
  Files files;
  unity::MetaScans scans;
  const DonorSource source{{}, files, scans, job.unreal};
  Model model = loadPackSource(job.target, files, scans, report, {.searchesWithoutMeta = true}, {.unreal = job.unreal});
  const std::vector<Donor> donors = loadDonors(model, settings, source, report);
  if (job.skeletons) {
    report.append("skeletons", describeSkeleton(job.target, model));
    for (const Donor& donor : donors) report.append("skeletons", describeSkeleton(donor.name, donor.model));
    return;
  }
  if (job.autoMap) return writeMap(job, model, donors[0], files, report);
  const std::vector<RetargetedClip> clips = addRetargetedClips(model, donors, settings, source, report);
  if (job.filmstrip) writeOutput(*job.filmstrip, donorAboveTarget(model, clips, job.frames, report), Replace::Named);
  const size_t bytes = saveModel(model, output, mindingSource(replace, job.target, output));
  report.set("output", output.text());
  report.set("bytes", bytes);
}

}  // namespace

Settings declare(RetargetJob& job) {
  return Settings{
             {.flag = "TARGET", .field = &job.target, .help = "The model that gets the clips"},
             {.flag = "-o,--output FILE", .field = &job.output, .help = "The result [<target>.retargeted.glb]"},
         } +
         declareForce(job.force) + declare(job.settings) +
         Settings{
             {.flag = "--twist N|off",
              .field = &job.twist,
              .help = "The share of a limb's twist that its helpers spread [0.5]"},
             {.flag = "--auto-map [FILE]",
              .field = &job.autoMap,
              .help = "Write the map to edit, and stop [<target>-from-<donor>.map.json]"},
             {.flag = "--skeletons", .field = &job.skeletons, .help = "List the bones of each rig, and stop"},
             {.flag = "--filmstrip PNG", .field = &job.filmstrip, .help = "Draw each clip, the donor above the target"},
             {.flag = "--frames N",
              .field = &job.frames,
              .help = "Frames in each row of the filmstrip",
              .min = 1,
              .max = 64},
         } +
         declareLookups(job.unreal);
}

void retargetFile(const RetargetJob& job, Report& report) {
  RetargetSettings settings = settingsOf(job);
  const Path output = job.output ? Path(*job.output) : Path(job.target).withExtension(".retargeted.glb");
  checkModelOutput(output);
  const auto isOutput = [&](const std::string* input) { return isSameFile(*input, output); };
  if (!job.output && std::ranges::any_of(settings.paths(), isOutput))
    throw Error("usage.invalid", fmt::format("the result would replace its input {}", output.text()),
                "Name it with -o.");
  Report own;
  own.attempt(job.target, [&] { run(job, settings, output, own); });
  report.addMessages(own, job.target);
  for (const auto& [name, metric] : own.metrics()) report.set(name, metric);
}

}  // namespace smelt
