// Makes attributes count in the simplifier's error; ../simplify.cpp gives the whole method.
//
// Across one triangle, each channel of an attribute is a linear function of position. A wedge keeps the area-weighted
// average of its triangles' functions, which gives the best value for wherever its vertex moves. How far those
// functions spread around their average is an error that no value can remove, and goes into the vertex's quadric. So a
// quadric stays three-dimensional, however many attributes there are.
//
// Skin weights and morphs become one more attribute: where the vertex moves in a made-up pose.
#include <algorithm>
#include <array>
#include <bit>

#include "geometry/simplify/surface.h"
#include "geometry/simplify/weights.h"
#include "model/morph_target.h"

namespace smelt::simplify {
namespace {

// Corners whose values are this near share a wedge: half a degree for normals, a tenth of a texel of 4096 for UVs.
constexpr float kSameNormal = 1e-2f;
constexpr float kSameValue = 2e-5f;

// A fixed direction for each number, unrelated to its neighbours'.
glm::vec3 scatter(uint32_t number) {
  const uint64_t bits = (number + uint64_t{1}) * 0x9E3779B97F4A7C15;
  const uint64_t mixed = (bits ^ bits >> 31) * 0xD6E8FEB86659FD93;
  return glm::vec3(mixed >> 56, mixed >> 48 & 255, mixed >> 40 & 255) / 127.5f - 1.0f;
}

// How each vertex moves in one made-up pose that exercises every joint and morph at once.
std::vector<glm::vec4> motionOf(const Primitive& primitive, const Part& part) {
  if (primitive.influences.empty() && primitive.targets.empty()) return {};
  std::vector<glm::vec4> motion(primitive.vertexCount(), glm::vec4(0));
  for (const InfluenceSet& set : primitive.influences) {
    for (size_t i = 0; i < motion.size(); ++i) {
      for (int k = 0; k < 4; ++k)
        motion[i] += glm::vec4(scatter(set.joints[i][k]) * (set.weights[i][k] * kJointLength), 0);
    }
  }
  for (uint32_t target = 0; target < primitive.targets.size(); ++target) {
    const std::vector<glm::vec3>& offsets = primitive.targets[target].positions;
    const glm::mat3 toSurface = part.toSurface * std::copysign(0.5f, scatter(target).x);
    for (size_t i = 0; i < offsets.size(); ++i)
      motion[vertexOfEntry(primitive.targets[target], i)] += glm::vec4(toSurface * offsets[i], 0);
  }
  return motion;
}

// Labels have no order, so each set of them becomes a direction of its own, about as far from any other.
std::vector<glm::vec4> labelsOf(const Primitive& primitive) {
  std::vector<uint32_t> keys;
  for (const NamedStream& stream : primitive.custom) {
    if (!std::ranges::all_of(stream.values, [](float value) { return value == std::floor(value); })) continue;
    keys.resize(primitive.vertexCount());
    for (size_t i = 0; i < stream.values.size(); ++i) {
      uint32_t& key = keys[i / stream.components];
      key = std::rotl(key * 0x9E3779B1, 15) ^ std::bit_cast<uint32_t>(stream.values[i] + 0.0f);
    }
  }
  std::vector<glm::vec4> labels;
  for (const uint32_t key : keys) labels.emplace_back(scatter(key), scatter(~key).x);
  return labels;
}

// By the primitive's vertices; empty if it lacks the attribute.
std::vector<glm::vec4> valuesOf(const Layer& layer, const Primitive& primitive, const Part& part) {
  std::vector<glm::vec4> values;
  values.reserve(primitive.vertexCount());
  if (layer.role == Layer::Role::Normal) {
    for (const glm::vec3& normal : primitive.normals) values.emplace_back(normal, 0);
  } else if (layer.role == Layer::Role::Uv && layer.set < primitive.uvs.size()) {
    for (const glm::vec2& uv : primitive.uvs[layer.set]) values.emplace_back(uv, 0, 0);
  } else if (layer.role == Layer::Role::Color && layer.set < primitive.colors.size()) {
    values = primitive.colors[layer.set].values;
  } else if (layer.role == Layer::Role::Motion) {
    values = motionOf(primitive, part);
  } else if (layer.role == Layer::Role::Label) {
    values = labelsOf(primitive);
  }
  std::ranges::replace_if(
      values, [](const glm::vec4& value) { return !std::isfinite(glm::dot(value, value)); }, glm::vec4(0));
  return values;
}

// The distance that costs as much as a change of 1 in the attribute.
float lengthOf(const Layer& layer, const Surface& surface, const Part& part, const Primitive& primitive,
               const std::vector<glm::vec4>& values) {
  if (layer.role == Layer::Role::Normal) return kNormalLength;
  if (layer.role == Layer::Role::Color) return kColorLength;
  if (layer.role == Layer::Role::Label) return kLabelLength;
  if (layer.role == Layer::Role::Motion || values.empty()) return 1;
  // One UV unit covers the square root of the surface's area over its area in UVs.
  double area = 0;
  double uvArea = 0;
  for (uint32_t face = 0; face < primitive.triangleCount(); ++face) {
    const uint32_t* corners = &primitive.indices[3 * size_t{face}];
    const glm::vec4 first = values[corners[1]] - values[corners[0]];
    const glm::vec4 second = values[corners[2]] - values[corners[0]];
    uvArea += std::abs(first.x * second.y - first.y * second.x);
    area += glm::length(surface.normalOf(part.firstFace + face));
  }
  return kUvSlide *
         (area < uvArea * kUvLongest * kUvLongest ? static_cast<float>(std::sqrt(area / uvArea)) : kUvLongest);
}

class LayerBuilder {
 public:
  LayerBuilder(Surface& surface, const Model& model, Layer& layer) : surface_(surface), layer_(layer) {
    for (const Part& part : surface.parts) {
      const Primitive& primitive = primitiveOf(model, part);
      values_.push_back(valuesOf(layer, primitive, part));
      indices_.push_back(primitive.indices.data());
      lengths_.push_back(lengthOf(layer, surface, part, primitive, values_.back()));
    }
  }

  bool build() {
    if (std::ranges::all_of(values_, &std::vector<glm::vec4>::empty)) return false;
    layer_.wedgeOfCorner.assign(surface_.corners.size(), kNoIndex);
    layer_.weights.reserve(surface_.vertices.size());
    layer_.channels.reserve(surface_.vertices.size() * layer_.width);
    for (const Vertex& vertex : surface_.vertices) makeWedges(vertex);
    for (uint32_t face = 0; face < surface_.faces.size(); ++face) {
      if (layer_.wedgeOfCorner[3 * size_t{face}] != kNoIndex) fitFace(face);
    }
    return true;
  }

 private:
  const glm::vec4& valueAt(uint32_t corner) const {
    const uint32_t index = surface_.faces[corner / 3].part;
    return values_[index][indices_[index][corner - 3 * surface_.parts[index].firstFace]];
  }

  bool agree(uint32_t a, uint32_t b) const {
    if (&valueAt(a) == &valueAt(b)) return true;
    const bool perMaterial = layer_.role == Layer::Role::Uv || layer_.role == Layer::Role::Color;
    if (perMaterial && surface_.faces[a / 3].part != surface_.faces[b / 3].part) return false;
    const float tolerance = layer_.role == Layer::Role::Normal ? kSameNormal : kSameValue;
    return layer_.role == Layer::Role::Motion || glm::distance(valueAt(a), valueAt(b)) < tolerance;
  }

  void makeWedges(const Vertex& vertex) {
    constexpr size_t kMaxCompared = 16;  // keeps the hub of a huge fan from taking quadratic time
    openers_.clear();
    for (uint32_t corner = vertex.firstCorner; corner != kNoIndex; corner = surface_.corners[corner].next) {
      if (values_[surface_.faces[corner / 3].part].empty()) continue;
      const auto recent = std::span(openers_).last(std::min(openers_.size(), kMaxCompared));
      const auto twin = std::ranges::find_if(recent, [&](uint32_t opener) { return agree(opener, corner); });
      if (twin != recent.end()) {
        layer_.wedgeOfCorner[corner] = layer_.wedgeOfCorner[*twin];
        continue;
      }
      openers_.push_back(corner);
      layer_.wedgeOfCorner[corner] = static_cast<uint32_t>(layer_.weights.size());
      layer_.weights.push_back(0);
      for (uint32_t k = 0; k < layer_.width; ++k) layer_.channels.push_back(Float4{0, 0, 0, valueAt(corner)[k]});
    }
  }

  // Averages the face's slopes into its three wedges. How they differ from the average is an error of the vertex.
  void fitFace(uint32_t face) {
    const uint32_t first = 3 * face;
    const glm::vec3 u = surface_.positionAt(first + 1) - surface_.positionAt(first);
    const glm::vec3 v = surface_.positionAt(first + 2) - surface_.positionAt(first);
    const glm::vec3 normal = glm::cross(u, v);
    const float length = lengths_[surface_.faces[face].part];
    const float weight = glm::length(normal) / 6 * length * length;
    if (!(weight > 1e-30f)) return;
    // A sliver's slope across its width is noise, so its width counts as no less than this.
    const float size = std::max(glm::length(normal), 1e-3f * std::max(glm::dot(u, u), glm::dot(v, v)));
    const Float4 alongU = toLanes(glm::cross(v, normal / size)) / size;
    const Float4 alongV = toLanes(glm::cross(normal / size, u)) / size;
    const glm::vec4 riseU = valueAt(first + 1) - valueAt(first);
    const glm::vec4 riseV = valueAt(first + 2) - valueAt(first);
    const std::array slopes{alongU * riseU.x + alongV * riseV.x, alongU * riseU.y + alongV * riseV.y,
                            alongU * riseU.z + alongV * riseV.z, alongU * riseU.w + alongV * riseV.w};
    for (uint32_t corner = first; corner < first + 3; ++corner) {
      const uint32_t wedge = layer_.wedgeOfCorner[corner];
      const float before = layer_.weights[wedge];
      const float share = weight / (before + weight);
      Quadric& stored = surface_.vertices[surface_.corners[corner].vertex].error;
      Quadric error = stored;
      for (const Float4* slope = slopes.data(); Float4 & channel : layer_.of(wedge)) {
        const Float4 difference = (*slope++ - channel) * Float4{1, 1, 1, 0};
        error.addPlane(difference, before * share);
        channel += difference * share;
      }
      stored = error;
      layer_.weights[wedge] = before + weight;
    }
  }

  Surface& surface_;
  Layer& layer_;
  std::vector<std::vector<glm::vec4>> values_;  // by part
  std::vector<const uint32_t*> indices_;
  std::vector<float> lengths_;
  std::vector<uint32_t> openers_;  // the first corner of each wedge at the current vertex
};

void markFlatFaces(Surface& surface, const Model& model) {
  constexpr float kCosine = 0.9995f;  // a normal within 2 degrees of the plane's
  constexpr float kEqualNormals = 2e-3f;
  for (const Part& part : surface.parts) {
    const Primitive& primitive = primitiveOf(model, part);
    for (size_t face = 0; face < primitive.triangleCount(); ++face) {
      const std::span corners(&primitive.indices[3 * face], 3);
      const glm::vec3& origin = primitive.positions[corners[0]];
      const glm::vec3 normal =
          glm::cross(primitive.positions[corners[1]] - origin, primitive.positions[corners[2]] - origin);
      const float minDot = kCosine * glm::length(normal);
      surface.faces[part.firstFace + face].flat =
          primitive.normals.empty() || std::ranges::all_of(corners, [&](uint32_t vertex) {
            return glm::dot(primitive.normals[vertex], normal) > minDot &&
                   glm::distance(primitive.normals[vertex], primitive.normals[corners[0]]) < kEqualNormals;
          });
    }
  }
}

}  // namespace

void addLayers(Surface& surface, const Model& model) {
  std::vector<Layer> wanted{{Layer::Role::Normal, 0, 3}, {Layer::Role::Motion, 0, 3}, {Layer::Role::Label, 0, 4}};
  uint32_t uvSets = 0;
  uint32_t colorSets = 0;
  for (const Part& part : surface.parts) {
    while (uvSets < primitiveOf(model, part).uvs.size()) wanted.push_back({Layer::Role::Uv, uvSets++, 2});
    while (colorSets < primitiveOf(model, part).colors.size()) wanted.push_back({Layer::Role::Color, colorSets++, 4});
  }
  for (Layer& layer : wanted) {
    if (LayerBuilder(surface, model, layer).build()) surface.layers.push_back(std::move(layer));
  }
  markFlatFaces(surface, model);
}

}  // namespace smelt::simplify
