#include "retarget/clip_settings.h"

namespace smelt {

Settings declare(ClipSettings& settings) {
  ClipSettings& s = settings;
  return {
      {"split", "--split CLIP=NAME:FROM-TO...", &s.split,
       "Replace a clip by ranges of its frames, separated by commas"},
      {"trim", "--trim CLIP=FROM-TO...", &s.trim, "Keep only these frames of a clip"},
      {"inPlace", "--in-place CLIP...", &s.inPlace, "Take the travel out of these clips"},
      {"loop", "--loop CLIP...", &s.loop, "Make these clips end in the pose that they start in"},
      {"mirror", "--mirror CLIP...", &s.mirror, "Add a copy of these clips with left and right swapped"},
      {"marks", "--marks CLIP...", &s.marks, "Store the foot contacts of these clips in their extras"},
      {"drop", "--drop CLIP...", &s.drop, "Remove these clips"},
      {"rename", "--rename OLD=NEW...", &s.rename, "Rename a clip"},
      {"fps", "--fps N", &s.fps, "The rate at which frames are numbered, from 0", 1, 1000},
      {"mirrorSuffix", "", &s.mirrorSuffix, "Put after the name of a mirrored clip"},
      {.name = "mirrorAxis",
       .field = &s.mirrorAxis,
       .help = "The axis that runs from side to side",
       .choices = {"auto", "x", "y", "z"}},
      {"marksFps", "", &s.marksFps, "Frames sampled each second to find foot contacts", 1, 1000},
      {"stairs", "", &s.stairs,
       "For marks: the clips whose ground is a staircase, as a regular expression, all or none"},
      {"platforms", "", &s.platforms, "For marks: the clips whose ground has two levels"},
      {.name = "ship",
       .field = &s.ship,
       .help = "Where clips ship: in the model, the retargeted ones in a file that characters share, or each in a file "
               "of its own",
       .choices = {"embedded", "library", "apart"}},
  };
}

}  // namespace smelt
