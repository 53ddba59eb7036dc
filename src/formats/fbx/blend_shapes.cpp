#include "formats/fbx/blend_shapes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>
#include <glm/mat3x3.hpp>

#include "core/limits.h"
#include "formats/common/morph_normals.h"
#include "formats/fbx/geometry.h"
#include "model/morph_target.h"
#include "platform/error.h"
#include "platform/parallel.h"

namespace smelt::fbx {
namespace {

struct Shape {
  const Record* record = nullptr;
  std::vector<double> pointPercents;  // how much of each offset counts; empty for all of it
};

// Maya puts its deformer's name in front: "blendShape1.Smile". ZBrush names only the shape.
std::string sliderName(const Object& channel, const Object& deformer) {
  if (const Object* shape = channel.sourceOf("Geometry", "Shape"); shape && channel.name.empty()) return shape->name;
  const std::string prefix = deformer.name + ".";
  return channel.name.starts_with(prefix) ? channel.name.substr(prefix.size()) : channel.name;
}

BlendChannel readChannel(const Document& document, const Object& object, const std::string& name,
                         std::vector<Shape>& shapes, Mesh& mesh) {
  const double storedPercent = object["DeformPercent"].real();
  BlendChannel channel{
      &object,
      "DeformPercent",
      object.properties.has("DeformPercent") ? object.properties.real("DeformPercent", 0) : storedPercent,
      {{}}};
  const std::vector<const Object*> sources = object.sourcesOf("Geometry", "Shape");
  std::vector<double> percents = object["FullWeights"].numbers<double>();
  // Blender has no in-betweens, and keeps the weights of a shape's vertex group in their place.
  const std::vector<double> pointPercents =
      document.isFromBlender() ? std::exchange(percents, {}) : std::vector<double>();
  for (size_t i = 0; i < sources.size(); ++i) {
    const bool given = i < percents.size() && percents[i] != 0 && std::isfinite(percents[i]);
    const double percent =
        given ? percents[i] : 100.0 * static_cast<double>(i + 1) / static_cast<double>(sources.size());
    channel.stops.push_back({percent, static_cast<uint32_t>(shapes.size())});
    shapes.push_back({sources[i]->record, pointPercents});
    mesh.targetNames.push_back(sources.size() == 1 || percent == 100 ? name : fmt::format("{}_{:g}", name, percent));
  }
  std::ranges::stable_sort(channel.stops, {}, &BlendChannel::Stop::percent);
  return channel;
}

// The offsets at each part's vertices; nothing for a part that does not move.
std::vector<std::vector<glm::vec3>> spread(const std::vector<glm::vec3>& offsets, const Shape& shape,
                                           const std::vector<int32_t>& points, const glm::mat3& transform,
                                           size_t pointCount, std::span<const PolygonPart> parts) {
  std::vector<std::vector<glm::vec3>> byPart(parts.size());
  if (std::ranges::all_of(offsets, [](const glm::vec3& offset) { return offset == glm::vec3(0); })) return byPart;
  std::vector<glm::vec3> byPoint(pointCount, glm::vec3(0));
  for (size_t i = 0; i < std::min(points.size(), offsets.size()); ++i) {
    const double share = i < shape.pointPercents.size() ? shape.pointPercents[i] / 100 : 1;
    const glm::vec3 offset = transform * offsets[i] * static_cast<float>(share);
    if (static_cast<size_t>(points[i]) < pointCount && std::isfinite(offset.x + offset.y + offset.z))
      byPoint[points[i]] = offset;
  }
  for (size_t p = 0; p < parts.size(); ++p) {
    if (std::ranges::all_of(parts[p].points, [&](uint32_t point) { return byPoint[point] == glm::vec3(0); })) continue;
    byPart[p].reserve(parts[p].points.size());
    for (const uint32_t point : parts[p].points) byPart[p].push_back(byPoint[point]);
  }
  return byPart;
}

void addTargets(std::span<const Shape> shapes, const glm::dmat4& transform, size_t pointCount,
                std::span<PolygonPart> parts) {
  if (shapes.empty()) return;
  size_t vertices = 0;
  for (const PolygonPart& part : parts) vertices += part.points.size();
  if (std::max(vertices, pointCount) * shapes.size() * 2 * sizeof(glm::vec3) > limits::kModelBytes) {
    throw Error("fbx.too-large",
                fmt::format("{} blend shapes on {} vertices take too much memory", shapes.size(), vertices));
  }
  for (PolygonPart& part : parts) part.primitive.targets.resize(shapes.size());
  const MorphNormals morphNormals(parts);
  parallelFor(shapes.size(), [&](size_t t) {
    const Record& record = *shapes[t].record;
    const std::vector<int32_t> points = record["Indexes"].numbers<int32_t>();
    auto positions =
        spread(record["Vertices"].numbers<glm::vec3>(), shapes[t], points, glm::mat3(transform), pointCount, parts);
    auto normals = spread(record["Normals"].numbers<glm::vec3>(), shapes[t], points, normalTransform(transform),
                          pointCount, parts);
    // Many exporters write no normals for a shape, or zeros.
    if (std::ranges::all_of(normals, &std::vector<glm::vec3>::empty)) normals = morphNormals.follow(positions);
    for (size_t p = 0; p < parts.size(); ++p) {
      // Loaders expect every target to move positions, if only by nothing.
      positions[p].resize(parts[p].points.size(), glm::vec3(0));
      parts[p].primitive.targets[t] = {std::move(positions[p]), std::move(normals[p])};
      makeSparse(parts[p].primitive.targets[t], parts[p].points.size());
    }
  });
  // They also expect normals in all of a primitive's targets, or in none.
  for (PolygonPart& part : parts) {
    std::vector<MorphTarget>& targets = part.primitive.targets;
    if (std::ranges::all_of(targets, &SharedArray<glm::vec3>::empty, &MorphTarget::normals)) continue;
    for (MorphTarget& target : targets) target.normals.resize(target.positions.size(), glm::vec3(0));
  }
}

}  // namespace

void BlendChannel::apply(double percent, std::span<float> weights) const {
  // Past the first or last stop, the segment next to it goes on.
  const auto upper = std::ranges::upper_bound(stops.begin() + 1, stops.end() - 1, percent, {}, &Stop::percent);
  const Stop& lower = upper[-1];
  const double share =
      upper->percent > lower.percent ? (percent - lower.percent) / (upper->percent - lower.percent) : 1;
  if (lower.target != kNoIndex) weights[lower.target] = static_cast<float>(1 - share);
  if (upper->target != kNoIndex) weights[upper->target] = static_cast<float>(share);
}

std::vector<BlendChannel> readBlendShapes(const Document& document, const Object& geometry, const Object& node,
                                          const glm::dmat4& transform, size_t pointCount, std::span<PolygonPart> parts,
                                          Mesh& mesh) {
  std::vector<BlendChannel> channels;
  std::vector<Shape> shapes;
  for (const Object* deformer : geometry.sourcesOf("Deformer", "BlendShape")) {
    for (const Object* object : deformer->sourcesOf("Deformer", "BlendShapeChannel")) {
      BlendChannel channel = readChannel(document, *object, sliderName(*object, *deformer), shapes, mesh);
      if (channel.stops.size() > 1) channels.push_back(std::move(channel));
    }
  }
  for (const Record& record : geometry.record->children) {
    if (record.name != "Shape") continue;
    const Object& owner = geometry.properties.has(record.text()) ? geometry : node;
    channels.push_back({&owner,
                        record.text(),
                        owner.properties.real(record.text(), 0),
                        {{}, {100, static_cast<uint32_t>(shapes.size())}}});
    shapes.push_back({&record});
    mesh.targetNames.push_back(document.decode(record.text()));
  }

  addTargets(shapes, transform, pointCount, parts);
  mesh.weights.resize(shapes.size());
  for (const BlendChannel& channel : channels) channel.apply(channel.restPercent, mesh.weights);
  return channels;
}

}  // namespace smelt::fbx
