#include "formats/gltf/write_streams.h"

#include <algorithm>
#include <cmath>

#include "formats/gltf/filters.h"
#include "formats/gltf/marks.h"
#include "formats/gltf/vertex_codec.h"
#include "model/morph_target.h"

namespace smelt::gltf {
namespace {

using FloatView = std::span<const float>;

template <class Vectors>
FloatView flat(const Vectors& vectors) {
  return {reinterpret_cast<const float*>(vectors.data()), vectors.size() * sizeof(vectors[0]) / sizeof(float)};
}

Extremes extremesOf(FloatView values, uint32_t components) {
  Extremes extremes{std::vector<float>(components, INFINITY), std::vector<float>(components, -INFINITY)};
  for (size_t at = 0; at < values.size(); at += components) {
    for (uint32_t k = 0; k < components; ++k) {
      if (!std::isfinite(values[at + k])) continue;
      extremes.min[k] = std::min(extremes.min[k], values[at + k]);
      extremes.max[k] = std::max(extremes.max[k], values[at + k]);
    }
  }
  for (uint32_t k = 0; k < components; ++k) {
    if (extremes.min[k] > extremes.max[k]) extremes.min[k] = extremes.max[k] = 0;
  }
  return extremes;
}

size_t addExact(BinaryBuilder& builder, Use use, FloatView values, uint32_t components, const Extremes& extremes = {}) {
  Bytes filtered = builder.compresses() ? toExponentialFilter(values, components) : Bytes();
  if (filtered.empty()) return builder.add({use, Component::F32, components}, bytesOf(values), extremes);
  return builder.add({use, Component::F32, components, false, Filter::Exponential}, builder.keep(std::move(filtered)),
                     extremes);
}

// A boolean must be stored as bytes, whatever the track came from.
Component componentTypeOf(const Track& track) {
  if (track.property != Track::Property::Other) return Component::F32;
  const Extension* pointer = track.target.extension("KHR_animation_pointer");
  if (pointer && pointer->json.find("/KHR_node_") != std::string::npos) return Component::U8;
  const Extension* mark = track.extension(kComponentTypeMark);
  for (const Component type : {Component::I8, Component::U8, Component::I16, Component::U16, Component::U32}) {
    if (mark && mark->json == std::to_string(static_cast<int>(type))) return type;
  }
  return Component::F32;
}

bool withinUnit(FloatView values) {
  return std::ranges::all_of(values, [](float value) { return value >= 0 && value <= 1; });
}

bool areBytes(FloatView values) {
  return std::ranges::all_of(values,
                             [](float value) { return std::abs(value * 255 - std::round(value * 255)) < 0.004f; });
}

template <class Unsigned>
Bytes toUnorm(FloatView values) {
  Bytes bytes;
  for (const float value : values)
    appendValue(bytes, static_cast<Unsigned>(std::round(value * std::numeric_limits<Unsigned>::max())));
  return bytes;
}

size_t addOctahedral(BinaryBuilder& builder, const std::vector<glm::vec4>& directions, uint32_t components) {
  Bytes bytes = toOctahedralFilter(directions);
  const Component type = bytes.size() > 4 * directions.size() ? Component::I16 : Component::I8;
  return builder.add({Use::Vertices, type, components, true, Filter::Octahedral}, builder.keep(std::move(bytes)));
}

size_t addNormals(BinaryBuilder& builder, const std::vector<glm::vec3>& normals) {
  if (!builder.compresses()) return addExact(builder, Use::Vertices, flat(normals), 3);
  std::vector<glm::vec4> padded;
  padded.reserve(normals.size());
  for (const glm::vec3& normal : normals) padded.emplace_back(normal, 0);
  return addOctahedral(builder, padded, 3);
}

size_t addColors(BinaryBuilder& builder, const ColorSet& set) {
  if (const FloatView values = flat(set.values); builder.compresses() && withinUnit(values)) {
    const bool narrow = areBytes(values);
    // The filter may change the lowest bit, which is harmless only among 16.
    const Filter filter = builder.codec() == Codec::Khr && !narrow ? Filter::Color : Filter::None;
    const Format format{Use::Vertices, narrow ? Component::U8 : Component::U16, set.hasAlpha ? 4U : 3U, true, filter};
    Bytes bytes = narrow ? toUnorm<uint8_t>(values) : toUnorm<uint16_t>(values);
    if (filter == Filter::Color) applyColorFilter(bytes, format.stride());
    return builder.add(format, builder.keep(std::move(bytes)));
  }
  if (set.hasAlpha) return addExact(builder, Use::Vertices, flat(set.values), 4);
  const std::vector<glm::vec3> rgb(set.values.begin(), set.values.end());
  return builder.add({Use::Vertices, Component::F32, 3}, builder.keep(copyOf(bytesOf(rgb))));
}

size_t addJoints(BinaryBuilder& builder, const InfluenceSet& set) {
  const std::span joints(&set.joints[0].x, 4 * set.joints.size());
  if (std::ranges::max(joints) > UINT8_MAX) return builder.add({Use::Vertices, Component::U16, 4}, bytesOf(joints));
  return builder.add({Use::Vertices, Component::U8, 4}, builder.keep(Bytes(joints.begin(), joints.end())));
}

void addInfluences(BinaryBuilder& builder, const Primitive& primitive, Attributes& attributes) {
  if (primitive.influences.empty()) return;
  // The sets of a vertex must add up together, so all are stored alike.
  const bool narrow = builder.compresses() && std::ranges::all_of(primitive.influences, [](const InfluenceSet& set) {
                        return withinUnit(flat(set.weights)) && areBytes(flat(set.weights));
                      });
  for (size_t i = 0; i < primitive.influences.size(); ++i) {
    const FloatView weights = flat(primitive.influences[i].weights);
    attributes.emplace_back("JOINTS_" + std::to_string(i), addJoints(builder, primitive.influences[i]));
    attributes.emplace_back(
        "WEIGHTS_" + std::to_string(i),
        narrow ? builder.add({Use::Vertices, Component::U8, 4, true}, builder.keep(toUnorm<uint8_t>(weights)))
               : addExact(builder, Use::Vertices, weights, 4));
  }
}

// Floats that lie nowhere in the Model, in the form in which they are stored.
std::pair<Format, ByteView> keepFloats(BinaryBuilder& builder, FloatView values, uint32_t components) {
  Bytes filtered = builder.compresses() ? toExponentialFilter(values, components) : Bytes();
  const Format format{Use::Vertices, Component::F32, components, false,
                      filtered.empty() ? Filter::None : Filter::Exponential};
  return {format, builder.keep(filtered.empty() ? copyOf(bytesOf(values)) : std::move(filtered))};
}

// Most morphs move few vertices, and are stored sparsely. Compression squeezes out a short run of zeros for less than
// the list of vertices would cost.
size_t addOffsets(BinaryBuilder& builder, const MorphTarget& target, FloatView offsets, uint32_t components,
                  size_t count, bool bounded) {
  constexpr size_t kFewestZerosToList = 4096;
  constexpr size_t kZerosPerListedVertex = 16;
  std::vector<uint32_t> vertices;
  std::vector<float> moved;
  for (size_t entry = 0; entry < offsets.size() / components; ++entry) {
    const FloatView offset = offsets.subspan(entry * components, components);
    if (std::ranges::all_of(offset, [](float value) { return value == 0; })) continue;
    vertices.push_back(vertexOfEntry(target, entry));
    moved.insert(moved.end(), offset.begin(), offset.end());
  }
  Extremes extremes = bounded ? extremesOf(moved, components) : Extremes();
  const size_t zeros = count - vertices.size();
  for (size_t k = 0; zeros > 0 && k < extremes.min.size(); ++k) {
    extremes.min[k] = std::min(extremes.min[k], 0.0f);
    extremes.max[k] = std::max(extremes.max[k], 0.0f);
  }
  const size_t fewestZeros =
      builder.compresses() ? kFewestZerosToList + kZerosPerListedVertex * vertices.size() : vertices.size();
  if (vertices.empty() || zeros >= fewestZeros) {
    const auto [format, bytes] = keepFloats(builder, moved, components);
    return builder.addSparse(format, count, builder.keep(copyOf(bytesOf(vertices))), bytes, extremes);
  }
  if (target.vertices.empty()) return addExact(builder, Use::Vertices, offsets, components, extremes);
  std::vector<float> dense(count * components);
  for (size_t i = 0; i < vertices.size(); ++i)
    std::copy_n(&moved[i * components], components, &dense[size_t{vertices[i]} * components]);
  const auto [format, bytes] = keepFloats(builder, dense, components);
  return builder.add(format, bytes, extremes);
}

}  // namespace

Attributes addAttributes(BinaryBuilder& builder, const Primitive& primitive) {
  const FloatView positions = flat(primitive.positions);
  Attributes attributes{{"POSITION", addExact(builder, Use::Vertices, positions, 3, extremesOf(positions, 3))}};
  if (!primitive.normals.empty()) attributes.emplace_back("NORMAL", addNormals(builder, primitive.normals));
  if (!primitive.tangents.empty()) {
    attributes.emplace_back("TANGENT", builder.compresses()
                                           ? addOctahedral(builder, primitive.tangents, 4)
                                           : addExact(builder, Use::Vertices, flat(primitive.tangents), 4));
  }
  for (size_t i = 0; i < primitive.uvs.size(); ++i) {
    const FloatView uvs = flat(primitive.uvs[i]);
    if (uvs.empty()) continue;
    attributes.emplace_back("TEXCOORD_" + std::to_string(i), addExact(builder, Use::Vertices, uvs, 2));
  }
  for (size_t i = 0; i < primitive.colors.size(); ++i) {
    if (primitive.colors[i].values.empty()) continue;
    attributes.emplace_back("COLOR_" + std::to_string(i), addColors(builder, primitive.colors[i]));
  }
  addInfluences(builder, primitive, attributes);
  for (const NamedStream& stream : primitive.custom) {
    attributes.emplace_back(stream.name, addExact(builder, Use::Vertices, stream.values, stream.components));
  }
  return attributes;
}

std::vector<Attributes> addTargets(BinaryBuilder& builder, const Primitive& primitive) {
  const std::vector<MorphTarget>& targets = primitive.targets;
  std::vector<Attributes> all(targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    for (const NamedStream& stream : targets[i].others) {
      all[i].emplace_back(stream.name, addOffsets(builder, targets[i], stream.values, stream.components,
                                                  primitive.vertexCount(), false));
    }
  }
  // three.js misreads a stream that only some targets have, and glTF forbids a target with none.
  for (const auto& [name, member] : {std::pair{"NORMAL", &MorphTarget::normals},
                                     {"TANGENT", &MorphTarget::tangents},
                                     {"POSITION", &MorphTarget::positions}}) {
    const bool isPosition = member == &MorphTarget::positions;
    bool needed = false;
    for (size_t i = 0; i < targets.size(); ++i)
      needed |= !(targets[i].*member).empty() || (isPosition && all[i].empty());
    for (size_t i = 0; i < targets.size() && needed; ++i) {
      all[i].emplace_back(
          name, addOffsets(builder, targets[i], flat(targets[i].*member), 3, primitive.vertexCount(), isPosition));
    }
  }
  return all;
}

size_t addIndices(BinaryBuilder& builder, const Primitive& primitive, const PackedFaces& faces) {
  const Use use = faces.mode == kTriangles ? Use::Triangles : Use::Indices;
  const std::vector<uint32_t>& indices = faces.indices.empty() ? primitive.indices.view() : faces.indices;
  if (primitive.vertexCount() > UINT16_MAX) {
    return builder.add({use, Component::U32},
                       faces.indices.empty() ? bytesOf(indices) : builder.keep(copyOf(bytesOf(indices))));
  }
  const std::vector<uint16_t> narrow(indices.begin(), indices.end());
  return builder.add({use, Component::U16}, builder.keep(copyOf(bytesOf(narrow))));
}

size_t addTimes(BinaryBuilder& builder, const Track& track) {
  return builder.add({}, bytesOf(track.times), {{track.times.front()}, {track.times.back()}});
}

size_t addValues(BinaryBuilder& builder, const Track& track) {
  if (const Component type = componentTypeOf(track); type != Component::F32) {
    Bytes bytes;
    for (const float value : track.values) {
      const auto whole = static_cast<int64_t>(std::abs(value) < 0x1p32f ? value : 0);
      append(bytes, bytesOf(std::span(&whole, 1)).first(sizeOf(type)));
    }
    return builder.add({Use::Other, type, track.otherComponents}, builder.keep(std::move(bytes)));
  }
  const std::array<uint32_t, 5> components{3, 4, 3, 1, track.otherComponents};
  const bool unitQuaternions = track.property == Track::Property::Rotation &&
                               track.interpolation != Interpolation::CubicSpline &&
                               std::ranges::all_of(track.values, [](float value) { return std::abs(value) < 1.001f; });
  if (!builder.compresses() || !unitQuaternions)
    return addExact(builder, Use::Other, track.values, components[static_cast<size_t>(track.property)]);
  return builder.add({Use::Other, Component::I16, 4, true, Filter::Quaternion},
                     builder.keep(toQuaternionFilter(track.values)));
}

size_t addFloats(BinaryBuilder& builder, std::span<const float> values, uint32_t components) {
  return addExact(builder, Use::Other, values, components);
}

}  // namespace smelt::gltf
