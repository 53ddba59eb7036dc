#include "bake/model_settings.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace smelt {
namespace {

constexpr double kCautiousError = 0.02;  // of the radius, so 1% of the size
constexpr int kMaxLods = 16;
constexpr std::array kUsualRatios{1.0, 0.4, 0.15};
// A level that no list gives a ratio for keeps at most this share of the level before it.
constexpr double kRatioStep = 0.4;

template <class List, class T>
T forLevel(const List& overrides, size_t level, const T& fallback) {
  return level < overrides.size() ? T(overrides[level]) : fallback;
}

size_t plannedLodCount(const ModelSettings& settings, size_t authoredLevels) {
  if (settings.lodCount) return *settings.lodCount;
  const size_t ratios = settings.lodRatios.size();
  const size_t distances = settings.lodDistances.size();
  if (ratios && distances) return std::min(ratios, distances);
  return ratios || distances ? ratios + distances : std::max(kUsualRatios.size(), authoredLevels);
}

}  // namespace

Settings declarePacking(ModelSettings& settings) {
  return {
      {.name = "meshopt",
       .flag = "--no-meshopt",
       .field = &settings.meshopt,
       .help = "Quantise the vertices and compress them with meshopt"},
      {.name = "meshoptKhr",
       .flag = "--meshopt-khr",
       .field = &settings.meshoptKhr,
       .help = "Write KHR_meshopt_compression, which is smaller and needs a recent loader"},
      {.name = "tolerance",
       .flag = "--tolerance FACTOR",
       .field = &settings.tolerance,
       .help = "Scale the error that compression may cause in vertices and clips",
       .min = 0.01,
       .max = 100},
      {.name = "dropUnusedUvs",
       .flag = "--drop-unused-uvs",
       .field = &settings.dropUnusedUvs,
       .help = "Leave out the UVs of meshes whose material has no texture"},
  };
}

Settings declare(ModelSettings& settings) {
  const std::vector<std::string_view> encoders{"gltf-transform", "gltfpack"};
  const Settings levels{
      {.name = "encoder",
       .field = &settings.encoder,
       .help = "What stops a level short of its ratio: simplifyError (gltf-transform), or locked borders and 1% of "
               "error (gltfpack)",
       .choices = encoders},
      {.name = "lodEncoders", .field = &settings.lodEncoders, .help = "The encoder of each level", .choices = encoders},
      {.name = "lodCount",
       .field = &settings.lodCount,
       .help = "Write this many levels, even those that save little",
       .min = 1,
       .max = kMaxLods},
      {.name = "lodRatios",
       .field = &settings.lodRatios,
       .help = "The share of triangles in each level",
       .min = 0,
       .max = 1,
       .choices = {"auto"}},
      {.name = "lodDistances",
       .field = &settings.lodDistances,
       .help = "Metres from which each level shows",
       .min = 0,
       .choices = {"auto"}},
      {.name = "lodPixelError",
       .field = &settings.lodPixelError,
       .help = "Pixels of error that automatic distances allow, on 1080 lines at 60 degrees",
       .min = 0.01,
       .max = 100},
      {.name = "simplifyError",
       .flag = "--error SHARE",
       .field = &settings.simplifyError,
       .help = "The most deviation, as a share of a mesh's radius",
       .min = 0},
      {.name = "weld", .field = &settings.weld, .help = "Join equal vertices"},
      {.name = "lodMeshopt", .field = &settings.lodMeshopt, .help = "meshopt for each level"},
      {.name = "aggressiveSimplify",
       .field = &settings.aggressiveSimplify,
       .help = "Reach the ratio at any cost, whatever the encoder"},
      {.name = "lodAggressive", .field = &settings.lodAggressive, .help = "aggressiveSimplify for each level"},
      {.name = "msftLod",
       .flag = "--msft-lod",
       .field = &settings.msftLod,
       .help = "Put all levels in one file, as MSFT_lod"},
      {.name = "level",
       .field = &settings.level,
       .help = "Ship it as a level of a game: batched, with colliders, and with detail that switches by object"},
      {.name = "keep",
       .field = &settings.keep,
       .help = "Names or globs of a level's nodes that the game moves or hides"},
      {.name = "colliders",
       .field = &settings.colliders,
       .help = "What a level's meshes collide as if they have no collider: nothing, a hull or a simplified mesh",
       .choices = {"authored", "hull", "mesh"}},
      {.name = "cellSize",
       .field = &settings.cellSize,
       .help = "Metres across a level's batches; 0 splits them by their triangles",
       .min = 0},
  };
  return levels + declarePacking(settings);
}

std::vector<double> plannedLodRatios(const ModelSettings& settings, size_t authoredLevels) {
  const size_t count = plannedLodCount(settings, authoredLevels);
  if (count > kMaxLods && !(settings.lodRatios.empty() && settings.lodDistances.empty()))
    throw Error("settings.invalid",
                fmt::format("it asks for {} levels of detail, over the limit of {}", count, kMaxLods));
  std::vector<double> ratios = settings.lodRatios;
  if (ratios.empty()) ratios.push_back(kUsualRatios[0]);
  while (ratios.size() < count)
    ratios.push_back(std::min(forLevel(kUsualRatios, ratios.size(), 1.0), kRatioStep * ratios.back()));
  ratios.resize(std::min<size_t>(count, kMaxLods));
  return ratios;
}

ModelSettings asShipped(ModelSettings settings, size_t levels) {
  settings.lodRatios = plannedLodRatios(settings, levels);
  settings.lodCount = static_cast<int>(levels);
  return settings;
}

SimplifyOptions simplifyOptionsFor(const ModelSettings& settings, size_t level, double ratio) {
  if (forLevel(settings.lodAggressive, level, settings.aggressiveSimplify))
    return {.ratio = ratio, .maxError = std::numeric_limits<double>::infinity()};
  if (forLevel(settings.lodEncoders, level, settings.encoder) == "gltfpack")
    return {.ratio = ratio, .maxError = kCautiousError, .lockBorders = true};
  return {.ratio = ratio, .maxError = settings.simplifyError};
}

bool compresses(const ModelSettings& settings, size_t level) {
  return forLevel(settings.lodMeshopt, level, settings.meshopt);
}

}  // namespace smelt
