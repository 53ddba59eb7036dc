#include "retarget/donors.h"

#include <fmt/core.h>

#include "avatar/rig_files.h"
#include "core/text.h"
#include "retarget/add_clips.h"
#include "retarget/capture.h"
#include "retarget/even_scale.h"
#include "retarget/mirror.h"
#include "retarget/rest_pose.h"
#include "retarget/rig_matching.h"

namespace smelt {
namespace {

// Each is read in full, and a folder may hold hundreds.
constexpr size_t kMostRigsTried = 4;
// Of their sum: how much the bones of a clip may differ in length from those of the rig that it was made on.
constexpr double kSameLengths = 0.03;

// Whether a file's name says that it holds the rig for `clip`. Unity calls the clips of "Hero.fbx" "Hero@Walk.fbx".
bool isNamedAsRig(const Path& file, const Path& clip) {
  std::string stem = toLower(file.stem().text());
  if (toLower(clip.stem().text()).starts_with(stem + "@")) return true;
  std::erase_if(stem, [](char c) { return c == '-' || c == '_' || c == ' '; });
  constexpr std::string_view kWords[] = {"tpose", "apose",    "bindpose",  "restpose",
                                         "rig",   "skeleton", "character", "model"};
  return std::ranges::any_of(kWords, [&](std::string_view word) { return stem.ends_with(word); });
}

bool wasAnimatedOn(const rig::Rig& clips, const Model& model) {
  if (model.skins.empty()) return false;
  const rig::Rig rig(model);
  const rig::ByNode<NodeId> twins = rig::matchSameSkeleton(rig, clips);
  const NodeId hips = rig::findBody(rig).hips;
  double whole = 0;
  double difference = 0;
  for (const NodeId id : twins.empty() || !hips ? rig::Chain() : rig.subtree(hips)) {
    const NodeId parent = rig.fileParents[id];
    if (id == hips || !twins[id] || !parent || !twins[parent]) continue;
    const double length = glm::distance(rig.at(id), rig.at(parent));
    whole += length;
    difference += std::abs(length - glm::distance(clips.at(twins[id]), clips.at(twins[parent])));
  }
  return difference < kSameLengths * whole;
}

void reportRestPose(rig::RestPose rest, const std::string& name, Report& report) {
  const char* advice = "Name the model that it was animated on with --donor-rig.";
  if (rest == rig::RestPose::Rebuilt) {
    report.add({Severity::Note, "retarget.rest-rebuilt", name,
                "has no skin and was not saved at rest, so its rest pose was rebuilt from its bones", advice});
  } else if (rest == rig::RestPose::FacingGuessed) {
    report.add(
        {Severity::Warning, "retarget.facing-guessed", name,
         "has no skin, and nothing says which way it faces at rest, so its first frame was taken to face forward",
         advice});
  } else if (rest == rig::RestPose::Unknown && extensionOf(name) != ".bvh") {
    report.add({Severity::Warning, "retarget.no-bind", name,
                "has no skin, so the pose that it was saved in stands for its bind pose", advice});
  }
}

// Packs make a turn to the left from the frames of a turn to the right.
void mirrorAsInUnity(Donor& donor, Report& report) {
  if (std::ranges::none_of(donor.unityClips, &unity::ClipRange::isMirrored)) return;
  const rig::Rig rig(donor.model);
  const rig::Mirror mirror(rig, "auto", report);
  for (Clip& clip : donor.model.clips) {
    const unity::ClipRange* range = donor.unityClipOf(clip);
    if (range && range->isMirrored) clip = mirror(clip);
  }
}

class Loader {
 public:
  Loader(const RetargetSettings& settings, const DonorSource& source, Report& report)
      : settings_(settings), source_(source), report_(report) {}

  Donor load(const std::string& name, bool clipsOnly) const {
    Report own;
    Donor donor{name, inFile(name, [&] {
                  const bool forUnityClips = std::ranges::any_of(settings_.anim, isUnityClip) ||
                                             std::ranges::any_of(settings_.from, isUnityClip);
                  return loadPackSource(locate(source_.folder, name, source_.files), source_.files, source_.scans, own,
                                        {.searchesWithoutMeta = forUnityClips, .unityAxes = forUnityClips},
                                        {settings_.fps, clipsOnly, source_.unreal});
                })};
    // Only its bones and its skin's shape are used, so what is amiss with its materials is of no account.
    for (const Message& message : own.messages()) {
      if (message.code.find("texture") == std::string::npos && message.code.find("material") == std::string::npos)
        report_.add({message.severity, message.code, name, message.text, message.advice});
    }
    if (extensionOf(name) == ".bvh" && rig::standUpCapture(donor.model))
      report_.add({Severity::Note, "retarget.z-up", name, "was recorded with Z up, and has been stood up"});
    for (const Clip& clip : donor.model.clips) donor.givenNames.push_back(clip.name);
    nameClipsAfterFile(donor.model, name);
    return donor;
  }

  std::vector<unity::ClipRange> unityClipsOf(const std::string& name) const {
    const Path file = locate(source_.folder, name, source_.files).text() + ".meta";
    unity::ModelMeta meta;
    // Loading the donor has reported whatever is wrong with it.
    if (source_.files.exists(file)) ignoringErrors([&] { meta = unity::readModelMeta(*source_.files.read(file)); });
    return meta.human.empty() ? std::vector<unity::ClipRange>() : meta.clips;
  }

  void addClips(Donor& donor, const Donor& from) const {
    Report own;
    std::vector<Clip> clips = inFile(
        from.name, [&] { return bindClips(donor.model, from.model, {.verbatim = isUnityClip(from.name)}, own); });
    report_.addMessages(own, from.name);
    for (size_t i = 0; i < clips.size(); ++i) {
      donor.givenNames.push_back(clips.size() == from.givenNames.size() ? from.givenNames[i] : clips[i].name);
      donor.model.clips.add(std::move(clips[i]));
    }
  }

  Donor onRig(const Donor& clips, const Model& rig) const {
    Donor donor{clips.name, rig};
    donor.model.clips.clear();
    if (!clips.model.clips.empty()) addClips(donor, clips);
    return donor;
  }

  /// The skinned model of the same skeleton in the donor's folder or the one above it, or null.
  const Donor* rigBeside(const Donor& clips) {
    const rig::Rig skeleton(clips.model);
    const Path file = locate(source_.folder, clips.name, source_.files);
    size_t tried = 0;
    for (const char* up : {".", ".."}) {
      for (const char* extension : {".glb", ".fbx", ".gltf"}) {
        for (const FolderEntry& entry : source_.files.withExtension((file.parent() / up).normal(), extension)) {
          const std::string name = (Path(clips.name).parent() / up / entry.name).normal();
          if (entry.isFolder || !isNamedAsRig(entry.name, file) || ++tried > kMostRigsTried) continue;
          const auto [known, isNew] = neighbours_.try_emplace(name);
          Report ignored;
          if (isNew)
            ignoringErrors(
                [&, &found = known->second] { found = Loader(settings_, source_, ignored).load(name, false); });
          if (wasAnimatedOn(skeleton, known->second.model)) return &known->second;
        }
      }
    }
    return nullptr;
  }

 private:
  std::map<std::string, Donor> neighbours_;
  const RetargetSettings& settings_;
  const DonorSource& source_;
  Report& report_;
};

}  // namespace

const unity::ClipRange* Donor::unityClipOf(const Clip& clip) const {
  const auto index = static_cast<size_t>(&clip - model.clips.data());
  const std::string& given = index < givenNames.size() ? givenNames[index] : clip.name;
  const auto range = std::ranges::find(unityClips, given, &unity::ClipRange::name);
  return range == unityClips.end() ? nullptr : &*range;
}

std::vector<Donor> loadDonors(const Model& target, const RetargetSettings& settings, const DonorSource& source,
                              Report& report) {
  Loader loader(settings, source, report);
  const std::optional<Donor> rig =
      settings.donorRig ? std::optional(loader.load(*settings.donorRig, false)) : std::nullopt;
  std::vector<Donor> donors;
  for (const std::string& name : settings.from) {
    Donor donor = loader.load(name, bool(rig));
    if (rig) {
      donor = loader.onRig(donor, rig->model);
    } else if (isUnityClip(name)) {
      throw Error("retarget.no-rig", "holds curves, but not the rig that they move",
                  "Pass the model as --from, and this file as --anim.")
          .in(name);
    } else if (donor.model.skins.empty() && !rig::avatarOfVrm(rig::Rig(donor.model))) {
      const bool isCapture = extensionOf(name) == ".bvh";
      if (const Donor* beside = isCapture ? nullptr : loader.rigBeside(donor)) {
        report.add({Severity::Note, "retarget.rig-beside", name,
                    fmt::format("has no skin, so its rest pose was taken from {}", beside->name),
                    "--donor-rig names another."});
        donor = loader.onRig(donor, beside->model);
      } else if (!isCapture && !target.skins.empty() &&
                 !rig::matchSameSkeleton(rig::Rig(target), rig::Rig(donor.model)).empty()) {
        report.add({Severity::Note, "retarget.same-skeleton", name,
                    "is a clip of the target's own skeleton, so its bones play as they are"});
        donor = loader.onRig(donor, target);
      } else {
        reportRestPose(rig::restoreRestPose(donor.model), name, report);
      }
    }
    donor.unityClips = loader.unityClipsOf(name);
    donors.push_back(std::move(donor));
  }
  for (const std::string& name : settings.anim) loader.addClips(donors.front(), loader.load(name, true));
  for (Donor& donor : donors) {
    Report own;
    inFile(donor.name, [&] {
      evenOutScales(donor.model, settings.fps, own);
      mirrorAsInUnity(donor, own);
    });
    report.addMessages(own, donor.name);
  }
  return donors;
}

}  // namespace smelt
