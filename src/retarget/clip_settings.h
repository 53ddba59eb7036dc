#pragma once

#include <string>
#include <vector>

#include "core/settings.h"

namespace smelt {

/// Edits to a model's clips, made in the order of the fields. A clip is named in full or by a pattern with `*`.
struct ClipSettings {
  std::vector<std::string> split;  // "Take=Idle:0-30,Walk:31-60"
  std::vector<std::string> trim;   // "Walk=10-40"
  std::vector<std::string> inPlace;
  std::vector<std::string> loop;
  std::vector<std::string> mirror;
  std::vector<std::string> marks;
  std::vector<std::string> drop;
  std::vector<std::string> rename;  // "old=new"

  double fps = 30;  // of the frame numbers
  std::string mirrorSuffix = "_M";
  std::string mirrorAxis = "auto";
  double marksFps = 60;
  std::string stairs = "stair";
  std::string platforms = "platform";
  std::string ship = "embedded";
};

Settings declare(ClipSettings& settings);

}  // namespace smelt
