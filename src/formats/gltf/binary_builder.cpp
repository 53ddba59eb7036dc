#include "formats/gltf/binary_builder.h"

#include <algorithm>

#include <meshoptimizer.h>

#include "core/encoding.h"
#include "core/json.h"
#include "formats/gltf/document.h"
#include "platform/parallel.h"

namespace smelt::gltf {
namespace {

constexpr int kVertexTarget = 34962;
constexpr int kIndexTarget = 34963;

Bytes encode(const Format& format, const std::vector<ByteView>& pieces, Codec codec, Effort effort) {
  Bytes data;
  for (const ByteView piece : pieces) append(data, piece);
  const size_t stride = format.stride();
  const size_t count = data.size() / stride;
  if (format.use == Use::Vertices || format.use == Use::Other)
    return encodeAttributes(data, stride, codec == Codec::Khr, effort);
  Bytes packed;
  std::vector<uint32_t> indices(count);
  for (size_t i = 0; i < count; ++i) std::memcpy(&indices[i], &data[i * stride], stride);
  const size_t vertices = std::ranges::max(indices) + size_t{1};
  if (format.use == Use::Triangles) {
    packed.resize(meshopt_encodeIndexBufferBound(count, vertices));
    packed.resize(meshopt_encodeIndexBuffer(packed.data(), packed.size(), indices.data(), count));
  } else {
    packed.resize(meshopt_encodeIndexSequenceBound(count, vertices));
    packed.resize(meshopt_encodeIndexSequence(packed.data(), packed.size(), indices.data(), count));
  }
  return packed;
}

Json describeCompression(const Format& format, size_t size, size_t buffer, size_t offset, size_t packedSize) {
  static constexpr std::array kModes{"ATTRIBUTES", "TRIANGLES", "INDICES", "ATTRIBUTES"};
  static constexpr std::array kFilters{"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"};
  Json json{{"buffer", buffer},
            {"byteOffset", offset},
            {"byteLength", packedSize},
            {"byteStride", format.stride()},
            {"count", size / format.stride()},
            {"mode", kModes[static_cast<size_t>(format.use)]}};
  if (format.filter != Filter::None) json["filter"] = kFilters[static_cast<size_t>(format.filter)];
  return json;
}

}  // namespace

BinaryBuilder::Place BinaryBuilder::store(const Format& format, ByteView bytes) {
  const auto [entry, isNew] = viewOfFormat_.try_emplace({buffer_, format}, views_.size());
  if (isNew) views_.push_back({.format = format, .buffer = buffer_});
  View& view = views_[entry->second];
  view.pieces.push_back(bytes);
  view.size += bytes.size();
  return {entry->second, view.size - bytes.size()};
}

size_t BinaryBuilder::add(const Format& format, ByteView bytes, const Extremes& extremes) {
  const size_t hash = std::hash<std::string_view>()(asText(bytes));
  for (auto [twin, end] = accessorsByHash_.equal_range(hash); twin != end; ++twin) {
    const Accessor& other = accessors_[twin->second];
    if (views_[other.place.view].buffer == buffer_ && other.format == format && other.extremes.min == extremes.min &&
        asText(other.bytes) == asText(bytes)) {
      return twin->second;
    }
  }
  accessorsByHash_.emplace(hash, accessors_.size());
  accessors_.push_back({format, bytes.size() / format.stride(), extremes, bytes, store(format, bytes)});
  return accessors_.size() - 1;
}

size_t BinaryBuilder::addSparse(const Format& format, size_t count, ByteView indices, ByteView values,
                                const Extremes& extremes) {
  Accessor accessor{.format = format, .count = count, .extremes = extremes, .bytes = values, .sparse = true};
  if (!values.empty()) {
    accessor.place = store({Use::Other, format.type, format.components, false, format.filter}, values);
    accessor.sparseIndices = store({Use::Other, Component::U32}, indices);
  }
  accessors_.push_back(std::move(accessor));
  return accessors_.size() - 1;
}

size_t BinaryBuilder::addImage(ByteView bytes) {
  views_.push_back({.raw = true, .pieces = {bytes}, .size = bytes.size()});
  return views_.size() - 1;
}

Json BinaryBuilder::describe(const Accessor& accessor) {
  const Format& format = accessor.format;
  const auto placed = [](Place place) {
    Json json{{"bufferView", place.view}};
    if (place.offset) json["byteOffset"] = place.offset;
    return json;
  };
  Json json = accessor.sparse ? Json::object() : placed(accessor.place);
  json["componentType"] = format.type;
  json["count"] = accessor.count;
  json["type"] = std::ranges::find(kAccessorTypes, format.components, &AccessorType::components)->name;
  if (format.normalised) json["normalized"] = true;
  if (!accessor.extremes.min.empty()) {
    json["min"] = shortFloats(accessor.extremes.min);
    json["max"] = shortFloats(accessor.extremes.max);
  }
  if (accessor.sparse && !accessor.bytes.empty()) {
    json["sparse"] = {{"count", accessor.bytes.size() / format.stride()},
                      {"indices", placed(accessor.sparseIndices)},
                      {"values", placed(accessor.place)}};
    json["sparse"]["indices"]["componentType"] = Component::U32;
  }
  return json;
}

// Lists the buffers that hold data, and returns the index of each. Equal ones are listed once.
std::vector<size_t> BinaryBuilder::describeBuffers(Json& root, const std::vector<Bytes>& packed,
                                                   const std::function<std::string(ByteView)>& store) const {
  size_t mainSize = 0;
  std::vector<Bytes> separate(separateBuffers_ + 1);
  for (size_t i = 0; i < views_.size(); ++i) {
    const View& view = views_[i];
    const bool isPacked = compresses() && !view.raw;
    if (view.buffer == 0) {
      mainSize += roundUp(isPacked ? packed[i].size() : view.size, 4);
      continue;
    }
    Bytes& bytes = separate[view.buffer];
    for (const ByteView piece : isPacked ? std::vector<ByteView>{packed[i]} : view.pieces) append(bytes, piece);
    bytes.resize(roundUp(bytes.size(), 4));
  }
  if (mainSize) root["buffers"].push_back({{"byteLength", mainSize}});
  std::vector<size_t> indices(separate.size());
  std::map<std::string, size_t> byPath;
  for (size_t i = 1; i < separate.size(); ++i) {
    const auto [entry, isNew] = byPath.try_emplace(store(separate[i]), root["buffers"].size());
    if (isNew) root["buffers"].push_back({{"byteLength", separate[i].size()}, {"uri", escapeUri(entry->first)}});
    indices[i] = entry->second;
  }
  return indices;
}

std::vector<ByteView> BinaryBuilder::finish(Json& root, const std::function<std::string(ByteView)>& store) {
  static constexpr std::array<uint8_t, 4> kPadding{};
  // The extension requires this version, which meshoptimizer keeps in a global.
  [[maybe_unused]] static const bool kVersionSet = (meshopt_encodeIndexVersion(1), true);

  std::vector<Bytes> packed(compresses() ? views_.size() : 0);
  parallelFor(packed.size(), [&](size_t i) {
    if (!views_[i].raw) packed[i] = encode(views_[i].format, views_[i].pieces, codec_, effort_);
  });

  std::vector<ByteView> pieces;
  const std::vector<size_t> buffers = describeBuffers(root, packed, store);
  std::vector<size_t> sizes(buffers.size());
  size_t unpacked = 0;  // the size of the buffer that a loader decompresses into
  for (size_t i = 0; i < views_.size(); ++i) {
    View& view = views_[i];
    size_t& stored = sizes[view.buffer];
    Json json{{"buffer", buffers[view.buffer]}, {"byteOffset", stored}, {"byteLength", view.size}};
    if (view.format.use == Use::Vertices) json["byteStride"] = view.format.stride();
    if (view.format.use != Use::Other) json["target"] = view.format.use == Use::Vertices ? kVertexTarget : kIndexTarget;
    if (compresses() && !view.raw) {
      json["buffer"] = root["buffers"].size();
      json["byteOffset"] = unpacked;
      json["extensions"][extension()] =
          describeCompression(view.format, view.size, buffers[view.buffer], stored, packed[i].size());
      unpacked += roundUp(view.size, 4);
      view.size = packed[i].size();
      view.pieces = {keep(std::move(packed[i]))};
    }
    root["bufferViews"].push_back(std::move(json));
    stored += roundUp(view.size, 4);
    if (view.buffer != 0) continue;
    pieces.insert(pieces.end(), view.pieces.begin(), view.pieces.end());
    pieces.emplace_back(kPadding.data(), roundUp(view.size, 4) - view.size);
  }
  for (const Accessor& accessor : accessors_) root["accessors"].push_back(describe(accessor));
  if (unpacked) {
    root["buffers"].push_back({{"byteLength", unpacked}, {"extensions", {{extension(), {{"fallback", true}}}}}});
  }
  return pieces;
}

}  // namespace smelt::gltf
