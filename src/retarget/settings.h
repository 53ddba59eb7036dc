#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/settings.h"

namespace smelt {

/// What is unset falls to the target's avatar, and then to the default.
struct RetargetSettings {
  std::vector<std::string> from;
  std::vector<std::string> anim;
  std::optional<std::string> donorRig;
  std::string map = "auto";
  std::optional<std::string> avatar;
  std::optional<std::string> donorAvatar;

  std::vector<std::string> clips;
  std::vector<std::string> clipNames;
  std::string prefix;
  bool keepClips = true;

  std::optional<std::string> donorRef;
  std::string align = "bone-direction";
  std::optional<std::string> ik;
  bool plant = true;
  std::string footStance = "target";
  std::optional<std::string> rootMotion;
  std::optional<double> rootScale;
  std::optional<double> twist;
  double bodyClearance = 0;
  double armSwing = 9;
  std::string stairs = "stair";
  std::string platforms = "platform";
  std::optional<double> headingEnd;
  double fps = 30;
  double epsilon = 0.0001;
  double epsilonDeg = 0.2;

  /// Each setting that names a file.
  std::vector<std::string*> paths();
};

Settings declare(RetargetSettings& settings);

}  // namespace smelt
