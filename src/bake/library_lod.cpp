#include <algorithm>

#include "bake/lods.h"
#include "model/morph_target.h"
#include "model/sharing.h"
#include "model/validate.h"
#include "smelt/lod.h"

namespace smelt {

std::vector<LevelOfDetail> makeLevelsOfDetail(Model model, const LodOptions& options, Report& report) {
  const auto isShare = [](double ratio) { return ratio > 0 && ratio <= 1; };
  if (!std::ranges::all_of(options.ratios, isShare) || !(options.pixelError > 0))
    throw Error("settings.invalid", "each ratio must be over 0 and at most 1, and pixelError over 0");
  validate(model);
  unshareArrays(model);
  ModelSettings settings;
  settings.lodRatios = options.ratios;
  if (!options.ratios.empty()) settings.lodCount = static_cast<int>(options.ratios.size());
  settings.lodPixelError = options.pixelError;
  std::vector<LevelOfDetail> levels;
  for (Lod& lod : bakeLods(std::move(model), settings, report)) {
    makeMorphsDense(lod.model.meshes);
    levels.push_back({std::move(lod.model), lod.triangles, lod.error, lod.distance});
  }
  return levels;
}

}  // namespace smelt
