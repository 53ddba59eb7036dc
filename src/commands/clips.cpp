#include "commands/clips.h"

#include <fmt/core.h>

#include "core/json.h"
#include "core/rounding.h"
#include "core/text.h"
#include "formats/bvh/write.h"
#include "io/save_model.h"
#include "model/find_clip.h"
#include "model/pose.h"
#include "model/remap.h"
#include "packs/unity/load_source.h"
#include "retarget/add_clips.h"
#include "retarget/edit_clips.h"
#include "retarget/rest_pose.h"
#include "retarget/vrm_animation.h"

namespace smelt {
namespace {

Settings declareClipFiles(ClipsJob& job, std::string_view outputHelp, std::string_view clipsHelp) {
  return Settings{{.flag = "MODEL", .field = &job.input, .help = "A model with clips, in any format"},
                  {.flag = "-o,--output FILE", .field = &job.output, .help = outputHelp},
                  {.flag = "--clips NAME...", .field = &job.only, .help = clipsHelp}} +
         declareForce(job.force) + declareLookups(job.unreal);
}

Model loadWithClips(const std::string& input, const UnrealOptions& unreal, Report& report) {
  Files files;
  unity::MetaScans scans;
  Model model = loadPackSource(input, files, scans, report, {.searchesWithoutMeta = true}, {.unreal = unreal});
  if (model.clips.empty()) throw Error("clips.none", "the file has no clip");
  for (Clip& clip : model.clips) {
    if (clip.name.empty()) clip.name = Path(input).stem();
  }
  return model;
}

const Clip& onlyClipOf(const Model& model, std::string_view flag) {
  if (model.clips.size() == 1) return model.clips[0];
  std::vector<std::string> names;
  for (const Clip& clip : model.clips) names.push_back(clip.name);
  throw Error("clips.choose-one", fmt::format("has {} clips, and the output holds one", names.size()),
              fmt::format("Choose with {}: {}.", flag, listNames(names)));
}

void keepOnlyClips(Model& model, std::span<const std::string> wanted, Report& report) {
  if (wanted.empty()) return;
  const std::vector<ClipId> kept = chooseClipsNamed(model, wanted);
  Remap remap(model);
  for (size_t i = 0; i < model.clips.size(); ++i) {
    if (std::ranges::count(kept, ClipId(i)) == 0) remap.remove(ClipId(i));
  }
  remap.apply(model, report);
}

void listClips(const Model& model, Report& report) {
  for (const Clip& clip : model.clips) {
    const Json extras = clip.extras.empty() ? Json() : parseJson(clip.extras);
    const Json::json_pointer marks("/smelt/contacts");
    size_t contacts = 0;
    for (const Json& spans : extras.contains(marks) ? extras[marks] : Json::object()) contacts += spans.size();
    report.append("clips",
                  Metrics{{"name", clip.name}, {"seconds", roundedTo(durationOf(clip), 1e3)}, {"contacts", contacts}});
  }
}

// Runs `work` on the input, whose name its errors and messages get.
template <class Work>
void onInput(const std::string& input, Report& report, Work&& work) {
  Report own;
  own.attempt(input, [&] { work(own); });
  report.addMessages(own, input);
  for (const auto& [name, metric] : own.metrics()) report.set(name, metric);
}

void runClipEdits(const ClipsJob& job, std::string_view suffix, Report& report) {
  const Path output = job.output ? Path(*job.output) : Path(job.input).withExtension(std::string(suffix));
  const bool isVrma = extensionOf(output) == ".vrma";
  if (!isVrma) checkModelOutput(output);
  const Replace replace = mindingSource(replaceFor(job.output.has_value(), job.force), job.input, output);
  onInput(job.input, report, [&](Report& own) {
    checkReplaceable(output, replace);
    Model model = loadWithClips(job.input, job.unreal, own);
    editClips(model, job.settings, own);
    keepOnlyClips(model, job.only, own);
    listClips(model, own);
    if (isVrma) {
      if (!model.extension("VRMC_vrm_animation")) rig::restoreRestPose(model);
      const Bytes bytes = writeGlb(toVrmAnimation(model, onlyClipOf(model, "--clips"), job.settings.fps, own));
      writeOutput(output, bytes, replace);
      own.set("bytes", bytes.size());
    } else {
      own.set("bytes", saveModel(model, output, replace));
    }
    own.set("output", output.text());
  });
}

std::vector<std::string> takeChoice(ClipsJob& job) {
  return job.only.empty() ? std::vector<std::string>{"*"} : std::exchange(job.only, {});
}

}  // namespace

Settings declareClips(ClipsJob& job) {
  Settings edits = declare(job.settings);
  std::erase_if(edits, [](const Setting& setting) { return setting.flag.empty(); });
  return declareClipFiles(job, "A model, or a .vrma of one clip [<model>.clips.glb]",
                          "The clips to write, after the edits [all]") +
         edits;
}

Settings declareMirror(ClipsJob& job) {
  return declareClipFiles(job, "The result [<model>.mirrored.glb]", "The clips to mirror [all]") +
         Settings{
             {.flag = "--suffix TEXT", .field = &job.settings.mirrorSuffix, .help = "Put after each new clip's name"},
             {.flag = "--axis AXIS",
              .field = &job.settings.mirrorAxis,
              .help = "The axis that runs from side to side",
              .choices = {"auto", "x", "y", "z"}}};
}

Settings declareMarks(ClipsJob& job) {
  return declareClipFiles(job, "The result [<model>.marked.glb]", "The clips to mark [all]") +
         Settings{{.flag = "--fps N",
                   .field = &job.settings.marksFps,
                   .help = "Frames sampled each second",
                   .min = 1,
                   .max = 1000},
                  {.flag = "--stairs REGEX|all|none",
                   .field = &job.settings.stairs,
                   .help = "The clips whose ground is a staircase"},
                  {.flag = "--platforms REGEX|all|none",
                   .field = &job.settings.platforms,
                   .help = "The clips whose ground has two levels"}};
}

void editClipsOfFile(const ClipsJob& job, Report& report) { runClipEdits(job, ".clips.glb", report); }

void mirrorClipsOfFile(ClipsJob job, Report& report) {
  job.settings.mirror = takeChoice(job);
  runClipEdits(job, ".mirrored.glb", report);
}

void markClipsOfFile(ClipsJob job, Report& report) {
  job.settings.marks = takeChoice(job);
  runClipEdits(job, ".marked.glb", report);
}

Settings declare(BvhJob& job) {
  return Settings{{.flag = "MODEL", .field = &job.input, .help = "A model with clips, in any format"},
                  {.flag = "-o,--output FILE", .field = &job.output, .help = "The result [<model>.bvh]"},
                  {.flag = "--clip NAME", .field = &job.clip, .help = "The clip to write, if there are several"},
                  {.flag = "--fps N", .field = &job.fps, .help = "Frames each second", .min = 1, .max = 1000}} +
         declareForce(job.force) + declareLookups(job.unreal);
}

void exportBvh(const BvhJob& job, Report& report) {
  checkFlagExtension(job.output, "-o", ".bvh");
  const Path output = job.output ? Path(*job.output) : Path(job.input).withExtension(".bvh");
  if (!job.output && isSameFile(job.input, output))
    throw Error("usage.invalid", fmt::format("the result would replace its input {}", output.text()),
                "Name it with -o.");
  onInput(job.input, report, [&](Report& own) {
    Model model = loadWithClips(job.input, job.unreal, own);
    rig::restoreRestPose(model);
    const Clip& clip = job.clip ? findClip(model, *job.clip, "clips.unknown") : onlyClipOf(model, "--clip");
    const auto isLost = [](const Track& track) {
      return track.property > Track::Property::Rotation &&
             std::ranges::any_of(track.values, [&](float value) { return std::abs(value - track.values[0]) > 1e-3f; });
    };
    if (std::ranges::any_of(clip.tracks, isLost))
      own.warn("bvh.tracks-dropped",
               fmt::format("\"{}\" also animates scale, morphs or materials, which BVH cannot hold", clip.name));
    const std::string text = writeBvh(model, clip, job.fps);
    writeOutput(output, asBytes(text), mindingSource(replaceFor(job.output.has_value(), job.force), job.input, output));
    own.set("output", output.text());
    own.set("bytes", text.size());
  });
}

}  // namespace smelt
