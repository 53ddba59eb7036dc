#include "recipes/lod_file.h"

#include "recipes/bake_lods.h"
#include "recipes/load_model.h"
#include "recipes/save_model.h"

namespace smelt {

void simplifyFile(const Path& input, const LodFileOptions& options, Report& report) {
  checkModelOutput(options.output);
  ModelSettings settings = options.settings;
  settings.lodCount = 1;
  settings.lodRatios = {options.ratio};
  Files files;
  Report baking;
  const std::vector<Lod> lods =
      inFile(input, [&] { return bakeLods(loadModel(input, files, baking), settings, baking); });
  report.addMessages(baking, input);
  for (const auto& [name, figure] : figuresOf(lods[0])) report.set(name, figure);
  report.set("bytes", saveModel(lods[0].model, options.output, {.compress = lods[0].compress}));
}

}  // namespace smelt
