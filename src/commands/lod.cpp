#include "commands/lod.h"

#include <deque>

#include <fmt/core.h>

#include "bake/lods.h"
#include "image/codec.h"
#include "io/load_model.h"
#include "io/save_model.h"
#include "render/filmstrip.h"

namespace smelt {
namespace {

constexpr int kSheetCell = 512;

// With `chain`, level 0 is the source. A ratio that the user names is baked however little it saves.
ModelSettings settingsFor(const LodFileOptions& options, bool chain) {
  ModelSettings settings = options.settings;
  if (options.ratios.empty()) return settings;
  if (chain) settings.lodRatios = {1};
  settings.lodRatios.insert(settings.lodRatios.end(), options.ratios.begin(), options.ratios.end());
  settings.lodCount = static_cast<int>(settings.lodRatios.size());
  return settings;
}

Bytes sheetOf(const std::vector<Lod>& lods, Report& report) {
  checkSheetSize(lods.size(), 1, kSheetCell);
  std::deque<Renderer> renderers;
  Strip strip;
  Report repeated;
  for (const Lod& lod : lods) {
    strip.push_back({&renderers.emplace_back(lod.model, strip.empty() ? report : repeated), restPose(lod.model),
                     fmt::format("LOD {}: {} triangles, error {:.2g} m", strip.size(), lod.triangles, lod.error)});
  }
  return encodePng(drawFilmstrips({&strip, 1}, View::ThreeQuarter, {.pixels = kSheetCell}));
}

void checkUsage(const Path& input, const LodFileOptions& options) {
  if (!options.output && !options.sheet)
    throw Error("usage.output", "there is nothing to write", "Give -o, --sheet or both.");
  if (options.output) checkModelOutput(*options.output);
  if (options.sheet && extensionOf(*options.sheet) != ".png")
    throw Error("usage.output", "the sheet's name must end in .png").in(input);
  if (options.output && !options.settings.msftLod && options.ratios.size() != 1) {
    throw Error("usage.invalid", "-o takes one level, so give one --ratio",
                "Several levels fit one file with --msft-lod.");
  }
}

}  // namespace

void simplifyFile(const Path& input, const LodFileOptions& options, Report& report) {
  checkUsage(input, options);
  const bool chain = options.sheet || options.settings.msftLod;
  Files files;
  Report baking;
  const std::vector<Lod> lods =
      inFile(input, [&] { return bakeLods(loadModel(input, files, baking), settingsFor(options, chain), baking); });
  if (options.ratios.empty() && lods.size() == 1)
    baking.note("lod.none-pays", "no level saves enough triangles to be worth a download", "--ratio bakes one anyway.");
  for (size_t level = 0; chain && level < lods.size(); ++level) {
    Metrics row = metricsOf(lods[level]);
    row.emplace_back("distance", lods[level].distance);
    report.append("levels", std::move(row));
  }
  if (options.sheet) writeOutput(*options.sheet, sheetOf(lods, baking), Replace::Named);
  const Replace replace = mindingSource(Replace::Named, input, options.output.value_or(""));
  if (options.output && options.settings.msftLod) {
    report.set("bytes", saveModel(joinAsMsftLod(lods, baking), *options.output, replace, lods[0].format));
  } else if (options.output) {
    for (const auto& [name, metric] : metricsOf(lods.back())) report.set(name, metric);
    report.set("bytes", saveModel(lods.back().model, *options.output, replace, lods.back().format));
  }
  report.addMessages(baking, input);
}

}  // namespace smelt
