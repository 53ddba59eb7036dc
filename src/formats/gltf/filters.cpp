#include "formats/gltf/filters.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>

#include "formats/gltf/vertex_codec.h"
#include "model/pose.h"
#include "model/quantise.h"

namespace smelt::gltf {
namespace {

constexpr int kExponentRange = 100;
constexpr int kMantissaBits = 23;
// In a shorter stream, there is too little to gain from trying other exponents.
constexpr size_t kFewestToTry = 64;
// A value this near to a point of a grid was rounded to it.
constexpr float kOnGrid = 2e-6f;

// The powers of two of the lowest and the highest bit that is set.
std::pair<int, int> bitRangeOf(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const int highest = static_cast<int>(bits >> 23 & 255) - 127;
  return {highest - 23 + std::countr_zero(bits | 1U << 23), highest};
}

// Values that share an exponent have small differences. A finer one costs every value a bit, while a value that needs
// an exponent of its own costs a few bytes.
int commonExponent(const std::array<uint64_t, 2 * kExponentRange + 1>& counts) {
  constexpr uint64_t kBitsForOwnExponent = 32;
  size_t best = kExponentRange;
  uint64_t least = UINT64_MAX;
  for (size_t candidate = 0; candidate < counts.size(); ++candidate) {
    if (counts[candidate] == 0) continue;
    uint64_t bits = 0;
    for (size_t own = 0; own < counts.size(); ++own)
      bits += counts[own] * (counts.size() - std::min(own, candidate) + (own < candidate ? kBitsForOwnExponent : 0));
    if (bits >= least) continue;
    least = bits;
    best = candidate;
  }
  return static_cast<int>(best) - kExponentRange;
}

// One component of each element, with the exponent `common` wherever that can hold it.
std::vector<uint32_t> wordsOf(std::span<const float> values, uint32_t components, size_t column, int common) {
  std::vector<uint32_t> words;
  words.reserve(values.size() / components);
  for (size_t at = column; at < values.size(); at += components) {
    int exponent = common;
    int32_t mantissa = 0;
    if (values[at] != 0) {
      const auto [lowest, highest] = bitRangeOf(values[at]);
      exponent = std::clamp(common, highest - kMantissaBits + 1, lowest);
      mantissa = static_cast<int32_t>(values[at] * std::bit_cast<float>(static_cast<uint32_t>(127 - exponent) << 23));
    }
    words.push_back(static_cast<uint32_t>(exponent) << 24 | (static_cast<uint32_t>(mantissa) & 0xFFFFFF));
  }
  return words;
}

glm::vec2 nearestOctahedral(const glm::vec3& direction, int bits) {
  return glm::floor(toOctahedral(direction) * static_cast<float>(unitOf(bits)) + 0.5f);
}

std::optional<PackedRotation> exactRotation(const glm::quat& rotation, int bits) {
  // Rounding may have made another component the largest than the one that was omitted.
  for (int omitted = -1; omitted < 4; ++omitted) {
    const PackedRotation packed = packRotation(rotation, bits, omitted);
    if (glm::length(unpackRotation(packed) - rotation) < kOnGrid) return packed;
  }
  return std::nullopt;
}

}  // namespace

Bytes toExponentialFilter(std::span<const float> values, uint32_t components) {
  std::vector<uint32_t> words(values.size());
  for (size_t column = 0; column < components; ++column) {
    std::array<uint64_t, 2 * kExponentRange + 1> counts{};
    for (size_t at = column; at < values.size(); at += components) {
      if (values[at] == 0) continue;
      const auto [lowest, highest] = bitRangeOf(values[at]);
      if (lowest < -kExponentRange || highest > kExponentRange || highest - lowest >= kMantissaBits) return {};
      ++counts[lowest + kExponentRange];
    }
    const int common = commonExponent(counts);
    std::vector<uint32_t> best = wordsOf(values, components, column, common);
    // Where some values are finer than the rest, a whole byte more often costs less: it is zero for all the others.
    const auto finest =
        static_cast<int>(std::ranges::find_if(counts, [](uint64_t count) { return count > 0; }) - counts.begin()) -
        kExponentRange;
    if (finest < common && best.size() >= kFewestToTry) {
      size_t least = estimateAttributes(bytesOf(best), 4);
      for (const int finer : {common - 7, common - 8, common - 9}) {
        std::vector<uint32_t> tried = wordsOf(values, components, column, std::max(finer, -kExponentRange));
        const size_t size = estimateAttributes(bytesOf(tried), 4);
        if (size < least) best = std::move(tried);
        least = std::min(least, size);
      }
    }
    for (size_t i = 0; i < best.size(); ++i) words[i * components + column] = best[i];
  }
  return copyOf(bytesOf(words));
}

Bytes toOctahedralFilter(std::span<const glm::vec4> directions) {
  int bits = 12;
  for (const int candidate : {8, 10, 6, 7, 9, 11, 12, 13, 14, 15, 16}) {
    const auto isOnGrid = [&](const glm::vec3& direction) {
      const glm::vec2 point = nearestOctahedral(direction, candidate) / static_cast<float>(unitOf(candidate));
      return glm::distance(fromOctahedral(point), direction) < kOnGrid;
    };
    if (!std::ranges::all_of(directions, isOnGrid)) continue;
    bits = candidate;
    break;
  }
  Bytes bytes;
  for (const glm::vec4& direction : directions) {
    const glm::ivec2 point(nearestOctahedral(direction, bits));
    const int sign = direction.w < 0 ? -1 : direction.w != 0;
    for (const int part : {point.x, point.y, unitOf(bits), sign * unitOf(bits > 8 ? 16 : 8)})
      bits > 8 ? appendValue(bytes, static_cast<int16_t>(part)) : appendValue(bytes, static_cast<int8_t>(part));
  }
  return bytes;
}

Bytes toQuaternionFilter(std::span<const float> values) {
  std::vector<PackedRotation> packed;
  for (int bits = 10; bits <= 16 && packed.size() < values.size() / 4; ++bits) {
    packed.clear();
    for (size_t at = 0; at < values.size(); at += 4) {
      const std::optional<PackedRotation> exact = exactRotation(quatAt(&values[at]), bits);
      if (!exact && bits < 16) break;
      packed.push_back(exact ? *exact : packRotation(quatAt(&values[at]), bits));
    }
  }
  Bytes bytes;
  for (const auto& [others, omitted, bits] : packed) {
    for (const int part : {others.x, others.y, others.z, (unitOf(bits) & ~3) | omitted})
      appendValue(bytes, static_cast<int16_t>(part));
  }
  return bytes;
}

}  // namespace smelt::gltf
