#include "retarget/retarget.h"

#include <set>

#include <fmt/core.h>

#include "avatar/rig_files.h"
#include "core/text.h"
#include "model/find_clip.h"
#include "platform/parallel.h"
#include "retarget/add_clips.h"
#include "retarget/even_scale.h"
#include "retarget/morph_curves.h"
#include "retarget/retargeter.h"
#include "retarget/rig_matching.h"

namespace smelt {
namespace {

std::vector<RetargetedClip> chooseClips(std::span<const Donor> donors, const std::vector<std::string>& wanted) {
  std::vector<RetargetedClip> all;
  std::vector<std::string> names;
  std::vector<std::string> givenNames;
  for (const Donor& donor : donors) {
    if (donor.model.clips.empty()) {
      throw Error("retarget.no-clips", "has no clips to give",
                  "If its clips are in other files, name them with --anim.")
          .in(donor.name);
    }
    std::ranges::copy(donor.givenNames, std::back_inserter(givenNames));
    for (const Clip& clip : donor.model.clips) {
      all.push_back({&donor, &clip});
      names.push_back(clip.name);
    }
  }
  if (wanted.empty()) return all;
  std::vector<RetargetedClip> chosen;
  for (const std::string& name : wanted) {
    const bool wasRenamed = std::ranges::count(names, name) == 0 && std::ranges::count(givenNames, name) > 0;
    chosen.push_back(all[inFile(donors.size() == 1 ? donors[0].name : "", [&] {
      return findClipNamed(wasRenamed ? givenNames : names, name, "retarget.unknown-clip");
    })]);
  }
  return chosen;
}

rig::RetargetOptions optionsOf(const RetargetSettings& settings, const rig::TransferChoices& choices) {
  rig::RetargetOptions options{.fps = settings.fps,
                               .alignLimbs = settings.align != "none",
                               .hands = settings.ik ? settings.ik == "hands" : choices.hands.value_or(false),
                               .rootMotion = choices.rootMotion.value_or(rig::RootMotion::Auto),
                               .footwork = {settings.ik != "none", settings.plant && choices.plant.value_or(true),
                                            settings.footStance == "donor", settings.rootScale, settings.bodyClearance},
                               .keys = {settings.epsilon, settings.epsilonDeg},
                               .grounds = {settings.stairs, settings.platforms},
                               .headingEnd = settings.headingEnd,
                               .armSwing = settings.armSwing};
  options.twist = settings.twist.value_or(choices.twist.value_or(options.twist));
  if (settings.rootMotion) {
    const auto& names = rig::rootMotionNames();
    options.rootMotion = static_cast<rig::RootMotion>(std::ranges::find(names, *settings.rootMotion) - names.begin());
  }
  return options;
}

rig::StartKept startKeptOf(const Donor& donor, const Clip& clip) {
  const unity::ClipRange* range = donor.unityClipOf(clip);
  if (!range) return {};
  return {range->keepsOrientation, range->keepsPosition};
}

rig::DonorReference referenceCalled(const std::string& word) {
  using Kind = rig::DonorReference::Kind;
  return {word == "auto" ? Kind::Auto : word == "bind" ? Kind::Bind : Kind::Clip, word};
}

// What a donor's clips move and no bone of the target follows.
void reportUnused(const rig::Rig& donor, const rig::BoneMap& map, std::span<const Clip* const> clips, Report& report) {
  std::set<NodeId> used;
  for (auto [own, id] : map.bones) {
    while (id && used.insert(id).second) id = donor.bones[id].parent;
  }
  std::set<std::string> unused;
  for (const Clip* clip : clips) {
    for (const Track& track : clip->tracks) {
      if (track.node && track.times.size() > 2 && track.property != Track::Property::Weights &&
          donor.bones[track.node].fleshed && !used.contains(track.node))
        unused.insert(donor.name(track.node));
    }
  }
  if (!unused.empty())
    report.note("retarget.unused",
                "the map takes no motion from the donor's " + listNames(std::vector(unused.begin(), unused.end())));
}

void reportClip(const std::string& name, rig::Retargeter::Result& result, Report& report) {
  if (result.fallsShort) {
    report.warn("retarget.out-of-reach",
                fmt::format("in \"{}\" a leg is too short to reach the ground where the donor's stands", name),
                "A lower --root-scale shortens the strides.");
  }
  if (result.wasRecentred) {
    report.note("retarget.recentred",
                fmt::format("\"{}\" was turned to face forward or moved to the origin, as its .meta says", name));
  }
  if (result.startsAway) {
    report.warn("retarget.off-origin", fmt::format("\"{}\" starts far from the origin, as the donor's clip does", name),
                "--root-motion none brings it there. If the donor has no skin, name its model with --donor-rig.");
  }
  if (result.startsTurned) {
    report.note("retarget.starts-turned", fmt::format("\"{}\" starts facing away from forward", name),
                "If the donor has no skin and its clip does not, name its model with --donor-rig.");
  }
  result.metrics.emplace(result.metrics.begin(), "name", name);
  report.append("clips", result.metrics);
  for (Metrics& leg : result.legs) {
    leg.emplace(leg.begin(), "clip", name);
    report.append("feet", leg);
  }
}

Metrics describePairing(const rig::Rig& target, const rig::Rig& donor, const rig::BoneMap& map) {
  Metrics metrics{{"plan", map.targetAvatar ? "humanoid" : rig::nameOf(map.target.plan)}};
  metrics.emplace_back("map", describeMap(target, donor, map));
  if (const std::string asked = map.targetAvatar ? rig::describe(map.targetAvatar->transfer) : ""; !asked.empty())
    metrics.emplace_back("avatarTransfer", asked);
  return metrics;
}

}  // namespace

std::vector<RetargetedClip> addRetargetedClips(Model& model, std::span<const Donor> donors,
                                               const RetargetSettings& settings, const DonorSource& source,
                                               Report& report) {
  std::vector<RetargetedClip> chosen = chooseClips(donors, settings.clips);
  std::vector<rig::Retargeter::Result> results(chosen.size());
  evenOutScales(model, settings.fps, report);
  const rig::Rig target(model);
  for (const Donor& donor : donors) {
    std::vector<size_t> own;
    std::vector<const Clip*> clips;
    for (size_t i = 0; i < chosen.size(); ++i) {
      if (chosen[i].donor != &donor) continue;
      own.push_back(i);
      clips.push_back(chosen[i].source);
    }
    if (own.empty()) continue;
    const rig::Rig other(donor.model);
    rig::BoneMap map = matchRigs(target, other, donor.name, settings, source.folder, source.files, report);
    if (settings.donorRef) map.donorReference = referenceCalled(*settings.donorRef);
    for (const auto& pair : map.bones) {
      rig::rejectNonUniformScale(target, pair.first);
      inFile(donor.name, [&] { rig::rejectNonUniformScale(other, pair.second); });
    }
    const rig::RetargetOptions options =
        optionsOf(settings, map.targetAvatar ? map.targetAvatar->transfer : rig::TransferChoices());
    inFile(donor.name, [&] {
      const rig::Retargeter retargeter(target, other, map, options);
      parallelFor(own.size(), [&](size_t i) {
        results[own[i]] = retargeter.run(*clips[i], startKeptOf(donor, *clips[i]));
        chosen[own[i]].donorFacing = map.donor.facing;
        chosen[own[i]].targetFacing = map.target.facing;
      });
      Metrics metrics{{"file", donor.name}};
      std::ranges::copy(describePairing(target, other, map), std::back_inserter(metrics));
      std::ranges::copy(retargeter.metrics(), std::back_inserter(metrics));
      report.append("donors", metrics);
      if (!retargeter.isOneSkeleton()) reportUnused(other, map, clips, report);
    });
  }

  std::set<std::string> lostMorphs;
  for (size_t i = 0; i < chosen.size(); ++i)
    lostMorphs.merge(
        addMorphTracks(model, morphCurvesOf(chosen[i].donor->model, *chosen[i].source), settings.fps, results[i].clip));
  if (!lostMorphs.empty()) {
    report.note("retarget.unused-morphs",
                "has no morph for the donor's " + listNames(std::vector(lostMorphs.begin(), lostMorphs.end())));
  }

  if (!settings.keepClips && !model.clips.empty()) {
    report.note("retarget.own-clips-dropped", fmt::format("dropped its own {} clips", model.clips.size()),
                "--keep-clips keeps them.");
    dropClips(model, report);
  }
  const size_t firstNew = model.clips.size();
  std::vector<std::string> names = settings.clipNames;
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (i == names.size()) names.push_back(results[i].clip.name);
    names[i].insert(0, settings.prefix);
    chosen[i].clip = model.clips.add(std::move(results[i].clip));
  }
  nameNewClips(model, firstNew, names, report);
  for (size_t i = 0; i < chosen.size(); ++i) reportClip(model.clips[chosen[i].clip].name, results[i], report);
  return chosen;
}

}  // namespace smelt
