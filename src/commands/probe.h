#pragma once

#include <optional>
#include <string>

#include "packs/unreal/options.h"
#include "reports/pictures.h"

namespace smelt {

struct ProbeJob {
  std::string input;
  /// Where the PNG goes. Empty for "<input>.filmstrip.png" and "<input>.thumbnail.png", without the input's extension.
  std::optional<std::string> filmstrip;
  std::optional<std::string> thumbnail;
  bool force = false;
  PictureOptions pictures;
  UnrealOptions unreal;
  std::optional<Path> root;  // nothing outside it is read
};

/// Reports what a model holds and what looks wrong with it, and draws the pictures that are asked for.
void probe(const ProbeJob& job, Report& report);

}  // namespace smelt
