// Lightmap UVs: every triangle gets a place of its own in one square, at one density of texels to the metre.
//
// 1. lightmap/patches.cpp cuts the surface into patches of triangles that face about the same way.
// 2. lightmap/flatten.cpp lays each patch flat as a chart, and cuts it further if it would stretch or overlap.
// 3. lightmap/pack.cpp packs the charts, at the largest scale at which they fit.
//
// This file gathers the triangles, writes the UVs back, and projects them onto a mesh's lower levels of detail, so that
// all levels share one lightmap.
#include "geometry/lightmap.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>
#include <glm/matrix.hpp>

#include "geometry/authored_lods.h"
#include "geometry/lightmap/chart.h"
#include "geometry/triangle_tree.h"
#include "geometry/weld.h"
#include "model/hierarchy.h"
#include "model/remap.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

using lightmap::Chart;
using lightmap::Shell;

// Charts longer than this share of the side of a square of the model's area pack badly.
constexpr double kLongestChart = 0.45;

// A few odd shapes may pack badly whatever the size. With many charts, a poor coverage is the padding's doing.
constexpr double kPoorCoverage = 0.5;
constexpr size_t kManyCharts = 100;

struct Target {
  NodeId node;
  NodeId base;  // for a lower level, the node whose UVs it takes
  size_t firstCorner = 0;
  size_t corners = 0;
};

std::vector<Target> findTargets(Model& model, Report& report) {
  std::map<NodeId, NodeId> bases;
  for (const auto& family : lodFamilies(model)) {
    for (const auto& [level, node] : family) bases[node] = level ? family.at(0) : NodeId();
  }
  std::vector<size_t> uses(model.meshes.size());
  for (const Node& node : model.nodes) {
    if (node.mesh) ++uses[node.mesh.index];
  }
  std::vector<Target> targets;
  size_t skipped = 0;
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    Node& node = model.nodes[i];
    if (!node.mesh || !triangleCount(model.meshes[node.mesh])) continue;
    if (node.skin || !node.instances.empty()) {
      ++skipped;
      continue;
    }
    if (--uses[node.mesh.index]) node.mesh = addCopyOfMesh(model, node.mesh);
    targets.push_back({NodeId(i), bases[NodeId(i)]});
  }
  if (skipped)
    report.note("lightmap.skipped", fmt::format("{} skinned or GPU-instanced meshes get no lightmap UVs", skipped));
  return targets;
}

// A material that samples the old second set keeps it, as the third.
bool moveUsesOfSecondSet(Model& model) {
  bool used = false;
  for (Material& material : model.materials) {
    forEachSlot(material, [&](std::string_view, TextureSlot& slot) { used |= slot.texture && slot.uvSet == 1; });
    for (const Extension& extension : material.extensions)
      used |= extension.json.find("\"texCoord\":1") != std::string::npos;
  }
  if (!used) return false;
  for (Material& material : model.materials) {
    forEachSlot(material, [&](std::string_view, TextureSlot& slot) { slot.uvSet += slot.uvSet > 0; });
    for (Extension& extension : material.extensions) {
      for (size_t at = 0; (at = extension.json.find("\"texCoord\":", at)) != std::string::npos;) {
        char& digit = extension.json[at += 11];
        if (digit >= '1' && digit <= '8') ++digit;
      }
    }
  }
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      if (primitive.uvs.size() > 1) primitive.uvs.insert(primitive.uvs.begin() + 1, SharedArray(primitive.uvs[1]));
    }
  }
  return true;
}

std::vector<glm::vec3> cornersOf(const Mesh& mesh, glm::mat4 toWorld) {
  std::vector<glm::vec3> corners;
  for (const Primitive& primitive : mesh.primitives) {
    for (size_t i = 0; i < 3 * primitive.triangleCount(); ++i)
      corners.emplace_back(toWorld * glm::vec4(primitive.positions[primitive.indices[i]], 1));
  }
  return corners;
}

void writeUvs(Mesh& mesh, std::span<const glm::vec2> uvs) {
  for (Primitive& primitive : mesh.primitives) {
    if (!primitive.triangleCount()) continue;
    unweld(primitive);
    primitive.uvs.resize(std::max<size_t>(primitive.uvs.size(), 2));
    primitive.uvs[1].assign(uvs.begin(), uvs.begin() + std::ssize(primitive.indices));
    if (primitive.uvs[0].empty()) primitive.uvs[0] = primitive.uvs[1];  // glTF allows no gap in the sets
    uvs = uvs.subspan(primitive.indices.size());
    weld(primitive);
  }
}

// The unwrapped corners of one node.
struct Unwrapped {
  std::span<const glm::vec3> positions;
  std::span<const glm::vec2> uvs;
  std::span<const uint32_t> charts;  // by face
};

// Each triangle stays within the chart that is nearest to its centre.
std::vector<glm::vec2> project(std::span<const glm::vec3> corners, const Unwrapped& base) {
  std::vector<uint32_t> indices;
  for (uint32_t corner = 0; corner < base.positions.size(); ++corner) {
    if (base.charts[corner / 3] != kNoIndex) indices.push_back(corner);
  }
  const TriangleTree tree({base.positions.begin(), base.positions.end()}, indices);
  std::vector<glm::vec2> uvs(corners.size(), glm::vec2(0));
  uint32_t hint = 0;
  const auto nearestFace = [&](const glm::vec3& point) {
    tree.nearest(point, 0, hint);
    return tree.triangles()[hint].x / 3;
  };
  for (size_t corner = 0; corner < corners.size() && !tree.triangles().empty(); ++corner) {
    const size_t first = corner - corner % 3;
    const glm::vec3 centre = (corners[first] + corners[first + 1] + corners[first + 2]) / 3.0f;
    const uint32_t middle = nearestFace(centre);
    uint32_t face = nearestFace(corners[corner]);
    // A corner that lands on another chart is drawn towards the centre, until it lands on the right one.
    for (float inward = 0.05f; base.charts[face] != base.charts[middle]; inward *= 2) {
      face = inward < 1 ? nearestFace(glm::mix(corners[corner], centre, inward)) : middle;
    }
    const std::span at = base.positions.subspan(3 * size_t{face}, 3);
    const std::span uv = base.uvs.subspan(3 * size_t{face}, 3);
    const glm::dmat3 frame(at[1] - at[0], at[2] - at[0],
                           glm::cross(glm::dvec3(at[1] - at[0]), glm::dvec3(at[2] - at[0])));
    glm::vec2 weights = glm::max(glm::vec2(glm::inverse(frame) * glm::dvec3(corners[corner] - at[0])), 0.0f);
    weights /= std::max(weights.x + weights.y, 1.0f);
    uvs[corner] = uv[0] + (uv[1] - uv[0]) * weights.x + (uv[2] - uv[0]) * weights.y;
  }
  return uvs;
}

std::vector<Chart> chartsOf(const Shell& shell, int attempts) {
  const double area = std::accumulate(shell.areas.begin(), shell.areas.end(), 0.0);
  const std::vector<lightmap::Patch> patches = lightmap::cutPatches(shell, attempts);
  std::vector<std::vector<Chart>> flattened(patches.size());
  parallelFor(patches.size(), [&](size_t i) {
    flattened[i] = flatten(shell, patches[i], static_cast<float>(kLongestChart * std::sqrt(area)));
  });
  std::vector<Chart> charts;
  for (std::vector<Chart>& some : flattened) std::ranges::move(some, std::back_inserter(charts));
  return charts;
}

LightmapMetrics measure(const Shell& shell, const std::vector<Chart>& charts) {
  LightmapMetrics metrics{charts.size()};
  double area = 0;
  double sum = 0;
  for (const Chart& chart : charts) {
    for (size_t i = 0; i < chart.faces.size(); ++i) {
      const glm::vec2* uvs = &chart.uvs[3 * i];
      metrics.coverage += std::abs(lightmap::cross(uvs[1] - uvs[0], uvs[2] - uvs[0])) / 2;
      area += shell.areas[chart.faces[i]];
      sum += stretchOf(shell, chart.faces[i], uvs);
    }
  }
  metrics.stretch = std::sqrt(sum * metrics.coverage) / area;
  return metrics;
}

}  // namespace

LightmapMetrics unwrapLightmap(Model& model, const LightmapOptions& options, Report& report) {
  const std::vector<glm::mat4> world = restMatrices(model);
  std::vector<Target> targets = findTargets(model, report);
  const auto meshOf = [&](const Target& target) -> Mesh& { return model.meshes[model.nodes[target.node].mesh]; };
  std::vector<glm::vec3> corners;
  std::vector<uint32_t> groups;
  for (Target& target : targets) {
    if (target.base) continue;
    target.firstCorner = corners.size();
    // Without the translation, which would only cost precision.
    std::ranges::copy(cornersOf(meshOf(target), glm::mat3(world[target.node.index])), std::back_inserter(corners));
    target.corners = corners.size() - target.firstCorner;
    groups.resize(corners.size() / 3, target.node.index);
  }
  const Shell shell(std::move(corners), groups);
  std::vector<Chart> charts = chartsOf(shell, options.iterations);
  if (charts.empty()) return {};
  const double density = lightmap::pack(charts, options.size, options.padding);
  if (density == 0) {
    throw Error("lightmap.too-small",
                fmt::format("{} charts do not fit a lightmap of {} texels with {} between them", charts.size(),
                            options.size, options.padding),
                "Raise --lightmap-size, or lower --lightmap-padding.");
  }

  std::vector<glm::vec2> uvs(shell.positions.size(), glm::vec2(0));
  std::vector<uint32_t> chartOfFace(shell.areas.size(), kNoIndex);
  for (uint32_t number = 0; number < charts.size(); ++number) {
    for (size_t i = 0; i < charts[number].faces.size(); ++i) {
      chartOfFace[charts[number].faces[i]] = number;
      std::copy_n(&charts[number].uvs[3 * i], 3, &uvs[3 * size_t{charts[number].faces[i]}]);
    }
  }
  if (moveUsesOfSecondSet(model))
    report.note("lightmap.set-moved", "materials sample the old TEXCOORD_1, which is now TEXCOORD_2");
  for (const Target& target : targets) {
    const auto base = std::ranges::lower_bound(targets, target.base ? target.base : target.node, {}, &Target::node);
    if (base == targets.end() || (target.base && base->node != target.base)) continue;
    const Unwrapped own{std::span(shell.positions).subspan(base->firstCorner, base->corners),
                        std::span(uvs).subspan(base->firstCorner, base->corners),
                        std::span(chartOfFace).subspan(base->firstCorner / 3, base->corners / 3)};
    glm::mat4 toBase = world[target.node.index];
    toBase[3] -= glm::vec4(glm::vec3(world[base->node.index][3]), 0);
    writeUvs(meshOf(target), target.base ? project(cornersOf(meshOf(target), toBase), own) : own.uvs);
  }
  LightmapMetrics metrics = measure(shell, charts);
  metrics.texelsPerMetre = density;
  if (metrics.coverage < kPoorCoverage && charts.size() > kManyCharts) {
    report.warn("lightmap.crowded",
                fmt::format("the padding around {} charts leaves them {:.0f}% of the lightmap", charts.size(),
                            100 * metrics.coverage),
                "Raise --lightmap-size, or lower --lightmap-padding.");
  }
  return metrics;
}

}  // namespace smelt
