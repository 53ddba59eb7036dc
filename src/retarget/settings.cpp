#include "retarget/settings.h"

#include "avatar/rig_files.h"

namespace smelt {

std::vector<std::string*> RetargetSettings::paths() {
  std::vector<std::string*> all;
  for (std::vector<std::string>* list : {&from, &anim}) {
    for (std::string& path : *list) all.push_back(&path);
  }
  for (std::optional<std::string>* path : {&donorRig, &avatar, &donorAvatar}) {
    if (*path) all.push_back(&**path);
  }
  if (map != "auto") all.push_back(&map);
  return all;
}

Settings declare(RetargetSettings& settings) {
  RetargetSettings& s = settings;
  return {
      {"from", "--from FILE...", &s.from, "The donors: models with clips, in any format"},
      {"anim", "--anim FILE...", &s.anim, "More clips for the donor's rig, such as Unity .anim files"},
      {"donorRig", "--donor-rig FILE", &s.donorRig, "The model on which donors that are only a skeleton were animated"},
      {"map", "--map auto|FILE", &s.map, "A .map.json, or auto to pair bones by their names and shape"},
      {"avatar", "--avatar FILE", &s.avatar, "The target's .avatar.json or Unity .meta"},
      {"donorAvatar", "--donor-avatar FILE", &s.donorAvatar, "The donor's .avatar.json or Unity .meta"},
      {"clips", "--clips NAME...", &s.clips, "The donors' clips to take [all]"},
      {"clipNames", "--clip-names NAME...", &s.clipNames, "Names for the new clips, in order"},
      {"prefix", "--prefix TEXT", &s.prefix, "Put before each new clip's name"},
      {"keepClips", "--keep-clips", &s.keepClips, "Keep the target's own clips"},
      {"donorRef", "--donor-ref auto|bind|CLIP", &s.donorRef, "The donor's neutral pose; of a clip, its mean [auto]"},
      {.name = "align",
       .flag = "--align MODE",
       .field = &s.align,
       .help = "Whether limbs are posed like the donor's first",
       .choices = {"none", "bone-direction"}},
      {.name = "ik",
       .flag = "--ik MODE",
       .field = &s.ik,
       .help = "What reaches for goals; hands includes legs [legs]",
       .choices = {"none", "legs", "hands"}},
      {"plant", "--no-plant", &s.plant, "Hold each standing foot as still as the donor's"},
      {.name = "footStance",
       .flag = "--foot-stance WHOSE",
       .field = &s.footStance,
       .help = "Whose step width to keep",
       .choices = {"target", "donor"}},
      {.name = "rootMotion",
       .flag = "--root-motion MODE",
       .field = &s.rootMotion,
       .help = "Which bone takes the travel [auto]",
       .choices = rig::rootMotionNames()},
      {"rootScale", "--root-scale N", &s.rootScale, "Travel for each unit of the donor's [the ratio of the legs]", 0,
       1e6},
      {"twist", "", &s.twist, "The share of a limb's twist that its helpers spread; 0 is off [0.5]", 0, 1},
      {"bodyClearance", "--body-clearance M", &s.bodyClearance, "Extra height while the donor's trunk is on the floor",
       0, 1e6},
      {"armSwing", "--arm-swing DEG", &s.armSwing, "How far from the donor's an arm may swing to clear the trunk", 0,
       90},
      {"stairs", "--stairs REGEX|all|none", &s.stairs, "The clips whose ground is a staircase"},
      {"platforms", "--platforms REGEX|all|none", &s.platforms, "The clips whose ground has two levels"},
      {"headingEnd", "--heading-end DEG", &s.headingEnd, "The heading at which each clip must end; positive is left",
       -3600, 3600},
      {"fps", "--fps N", &s.fps, "Frames sampled each second", 1, 1000},
      {"epsilon", "--epsilon M", &s.epsilon, "How far key reduction may move a joint; 0 keeps every key", 0, 1e6},
      {"epsilonDeg", "--epsilon-deg D", &s.epsilonDeg, "How far it may turn one; 0 keeps every key", 0, 180},
  };
}

}  // namespace smelt
