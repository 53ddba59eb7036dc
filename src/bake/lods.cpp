#include "bake/lods.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "bake/packing.h"
#include "geometry/authored_lods.h"
#include "geometry/deviation.h"
#include "geometry/msft_lod.h"
#include "geometry/round_positions.h"
#include "geometry/weld.h"
#include "model/bounds.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

// A smaller model that misses its ratio is not worth a message.
constexpr size_t kTrianglesWorthNoting = 200;
// A level costs a request, a copy of the node tree and GPU memory. It pays only if it draws this many fewer triangles
// than the level before it, and at most this share of them. Below that, a draw call costs more than its triangles.
constexpr double kMinTrianglesSaved = 500;
constexpr double kMaxShareKept = 0.75;
// A level has about half as many vertices as triangles, so beyond this most of it would be copies of the same points.
constexpr double kMaxShareOfPoints = 0.5;
// Automatic distances are whole centimetres.
constexpr double kStepsPerMetre = 100;

size_t drawnTriangles(const Model& model) {
  size_t count = 0;
  for (const Node& node : model.nodes) count += node.mesh ? triangleCount(model.meshes[node.mesh]) : 0;
  return count;
}

// Points, splats and lines are not simplified, so each further level would ship them again.
size_t unsimplifiedVertices(const Model& model) {
  size_t count = 0;
  for (const Mesh& mesh : model.meshes) {
    for (const Primitive& primitive : mesh.primitives)
      count += primitive.topology == Topology::Triangles ? 0 : primitive.vertexCount();
  }
  return count;
}

// A morph that leaves a primitive alone, as most of a face's leave the body, then takes no memory in any level.
void dropStillMorphStreams(Model& model) {
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      for (MorphTarget& target : primitive.targets) {
        for (SharedArray<glm::vec3>* offsets : {&target.positions, &target.normals, &target.tangents}) {
          if (std::ranges::all_of(*offsets, [](const glm::vec3& offset) { return offset == glm::vec3(0); }))
            *offsets = std::vector<glm::vec3>();
        }
      }
    }
  }
}

struct PlannedLevel {
  size_t index = 0;  // in the settings' lists, and among the artist's levels
  double ratio = 1;
  std::optional<double> distance;
};

std::vector<PlannedLevel> planLevels(const ModelSettings& settings, size_t authoredLevels, Report& report) {
  std::vector<PlannedLevel> plan;
  for (size_t index = 0; const double ratio : plannedLodRatios(settings, authoredLevels)) {
    PlannedLevel level{index++, ratio};
    if (level.index < settings.lodDistances.size()) level.distance = settings.lodDistances[level.index];
    const auto leaveOut = [&](const std::string& cause, const char* advice) {
      report.warn("lod.out-of-order", fmt::format("level {} was left out, since {}", level.index, cause), advice);
    };
    if (!plan.empty() && ratio > plan.back().ratio) {
      leaveOut(fmt::format("its ratio {} is above the {} before it", ratio, plan.back().ratio),
               "List the ratios from high to low.");
    } else if (!plan.empty() && level.distance && *level.distance <= *plan.back().distance) {
      leaveOut(fmt::format("its distance {} is not beyond the {} before it", *level.distance, *plan.back().distance),
               "List the distances from near to far.");
    } else {
      plan.push_back(level);
    }
  }
  return plan;
}

// Makes one level after another, each of which goes on simplifying where the last one stopped.
class LevelMaker {
 public:
  LevelMaker(const Model& source, const AuthoredLods& authored, const ModelSettings& settings, Report& report)
      : source_(source), authored_(authored), settings_(settings), report_(report) {}

  Lod make(const PlannedLevel& level) {
    Lod lod{.model = source_,
            .format = {.compress = compresses(settings_, level.index), .meshoptKhr = settings_.meshoptKhr},
            .stoppedBy = nameOf(SimplifyStop::Ratio)};
    if (level.ratio < 1) simplify(level, lod);
    if (level.index) {
      lod.model.clips.clear();
      for (const auto& [mesh, levels] : authored_)
        lod.model.meshes[mesh].primitives = levels[std::min(level.index, levels.size()) - 1];
    }
    lod.triangles = drawnTriangles(lod.model);
    return lod;
  }

 private:
  void simplify(const PlannedLevel& level, Lod& lod) {
    if (!simplifier_) {
      std::vector<MeshId> kept = collisionMeshes(source_);
      for (const auto& [mesh, levels] : authored_) kept.push_back(mesh);
      simplifier_.emplace(source_, kept);
    }
    Simplified simplified = simplifier_->reduce(simplifyOptionsFor(settings_, level.index, level.ratio));
    lod.model.meshes = std::move(simplified.meshes);
    lod.stoppedBy = nameOf(simplified.stop);
    lod.shadingError = simplified.shadingError;
    if (simplified.ratio > 1.1 * level.ratio && drawnTriangles(source_) > kTrianglesWorthNoting) {
      report_.note("lod.ratio-missed", fmt::format("level {} keeps {:.3g} of the triangles, not {:.3g}; stopped by: {}",
                                                   level.index, simplified.ratio, level.ratio, lod.stoppedBy));
    }
  }

  const Model& source_;
  const AuthoredLods& authored_;
  const ModelSettings& settings_;
  Report& report_;
  std::optional<Simplifier> simplifier_;
};

// Returns the levels to write, and leaves only those in `plan`.
std::vector<Lod> makeLevels(Model& model, const ModelSettings& settings, std::vector<PlannedLevel>& plan,
                            Report& report) {
  const AuthoredLods authored = takeAuthoredLods(model, report);
  size_t authoredLevels = 0;
  for (const auto& [mesh, levels] : authored) authoredLevels = std::max(authoredLevels, levels.size() + 1);
  const auto all = static_cast<double>(drawnTriangles(model));
  LevelMaker maker(model, authored, settings, report);
  std::vector<Lod> lods;
  for (const PlannedLevel& level : planLevels(settings, authoredLevels, report)) {
    const bool isOptional = !lods.empty() && !settings.lodCount;
    const double before = isOptional ? static_cast<double>(lods.back().triangles) : 0;
    // Most small props end here, without the work of simplifying them.
    if (isOptional && authored.empty() && !lodPays(all * level.ratio, before)) continue;
    if (isOptional && static_cast<double>(unsimplifiedVertices(model)) > kMaxShareOfPoints * all * level.ratio)
      continue;
    Lod lod = maker.make(level);
    if (isOptional && !lodPays(static_cast<double>(lod.triangles), before)) continue;
    lods.push_back(std::move(lod));
    plan.push_back(level);
  }
  std::vector<size_t> unused;
  for (size_t index = 1; index < authoredLevels; ++index) {
    if (std::ranges::count(plan, index, &PlannedLevel::index) == 0) unused.push_back(index);
  }
  if (!unused.empty()) {
    report.note("lod.authored-unused",
                fmt::format("its own _LOD{} was left out, as it saves too little or the settings allow no more levels",
                            fmt::join(unused, " and _LOD")),
                fmt::format("A model.lodCount of {} ships them all.", authoredLevels));
  }
  return lods;
}

// An error looks largest where the surface is nearest to the camera, but engines measure to the model's origin. So a
// level shows once the camera is far enough from every point of the bounds, whichever side it is on.
void setDistances(std::vector<Lod>& lods, const std::vector<PlannedLevel>& plan, double pixelError) {
  const Bounds bounds = lods.size() > 1 ? worldBounds(lods[0].model) : Bounds();
  const double reach = bounds.empty() ? 0 : glm::length(glm::max(-bounds.min, bounds.max));
  for (size_t i = 0; i < lods.size(); ++i) {
    Lod& lod = lods[i];
    lod.distance = lod.centreDistance = plan[i].distance.value_or(0);
    if (plan[i].distance || i == 0) continue;
    const double clearance = std::max(lod.error, lod.shadingError) * kPixelsPerRadian / pixelError;
    const double earliest = std::round(lods[i - 1].distance * kStepsPerMetre) + 1;
    lod.distance = std::max(earliest, std::ceil((clearance + reach) * kStepsPerMetre)) / kStepsPerMetre;
    lod.centreDistance = std::max(lods[i - 1].centreDistance, lod.distance - reach + bounds.diagonal() / 2);
  }
}

// A level that the next one takes over from at once, as where both are exact, is never seen.
void dropUnseenLevels(std::vector<Lod>& lods) {
  constexpr double kMinRange = 1.05;
  for (size_t i = lods.size() - 1; i > 1; --i) {
    if (lods[i].distance < kMinRange * lods[i - 1].distance) lods.erase(lods.begin() + static_cast<ptrdiff_t>(i) - 1);
  }
}

}  // namespace

bool lodPays(double triangles, double trianglesBefore) {
  return triangles <= std::min(kMaxShareKept * trianglesBefore, trianglesBefore - kMinTrianglesSaved);
}

std::vector<Lod> bakeLods(Model model, const ModelSettings& settings, Report& report) {
  dropStillMorphStreams(model);
  if (settings.weld) weld(model);
  std::vector<PlannedLevel> plan;
  std::vector<Lod> lods = makeLevels(model, settings, plan, report);

  const float size = drawnSize(model);
  parallelFor(lods.size(), [&](size_t level) {
    Lod& lod = lods[level];
    if (const size_t all = drawnTriangles(model))
      lod.ratio = static_cast<double>(lod.triangles) / static_cast<double>(all);
    if (lod.ratio != 1) lod.error = measureDeviation(model, lod.model);
    packForDownload(lod.model, settings, lod.format.compress, {size});
  });
  setDistances(lods, plan, settings.lodPixelError);
  if (!settings.lodCount && settings.lodDistances.empty()) dropUnseenLevels(lods);
  return lods;
}

Model joinAsMsftLod(const std::vector<Lod>& lods, Report& report) {
  constexpr double kLines = 1080;
  std::vector<LowerLevel> lower;
  for (size_t level = 1; level < lods.size(); ++level) {
    lower.push_back({&lods[level].model.meshes, lods[level].centreDistance * kLines / kPixelsPerRadian});
  }
  Model joined = lods[0].model;
  addMsftLod(joined, lower, report);
  return joined;
}

Metrics metricsOf(const Lod& lod) {
  return {{"triangles", lod.triangles}, {"ratio", lod.ratio}, {"errorMetres", lod.error}, {"stoppedBy", lod.stoppedBy}};
}

}  // namespace smelt
