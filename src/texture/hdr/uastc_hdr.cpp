// UASTC HDR blocks of one subset: ASTC's endpoint mode 11 with 16 weights, as the Khronos Data Format Specification
// describes them. That leaves 192 values for each of the six bytes that hold the ends.
#include <algorithm>
#include <cmath>
#include <optional>

#include <glm/common.hpp>

#include "texture/hdr/hdr_line.h"

namespace smelt {
namespace {

constexpr hdr::Steps kAstcWeights{0, 4, 8, 12, 17, 21, 25, 29, 35, 39, 43, 47, 52, 56, 60, 64};
// An end has 12 bits. Any more than this would decode to infinity.
constexpr float kBrightestEnd = 3960;

// The ends as differences. A is the major channel of the brighter end, and C leads from there to the darker end's. B0
// and B1 lead to the brighter end's other channels, and D0 and D1 correct those for the darker end.
enum EndField : uint8_t { A, B0, B1, C, D0, D1 };

struct SpareBit {
  EndField field;
  int bit;
};

struct EndMode {
  int aBits;
  int bBits;
  int cBits;
  int dBits;
  std::array<SpareBit, 6> spares;  // what bit 6 of bytes 2 to 5 holds, and then bit 5 of bytes 4 and 5
};

constexpr std::array<EndMode, 8> kEndModes{{
    {9, 7, 6, 7, {{{B0, 6}, {B1, 6}, {D0, 6}, {D1, 6}, {D0, 5}, {D1, 5}}}},
    {9, 8, 6, 6, {{{B0, 6}, {B1, 6}, {B0, 7}, {B1, 7}, {D0, 5}, {D1, 5}}}},
    {10, 6, 7, 7, {{{A, 9}, {C, 6}, {D0, 6}, {D1, 6}, {D0, 5}, {D1, 5}}}},
    {10, 7, 7, 6, {{{B0, 6}, {B1, 6}, {A, 9}, {C, 6}, {D0, 5}, {D1, 5}}}},
    {11, 8, 6, 5, {{{B0, 6}, {B1, 6}, {B0, 7}, {B1, 7}, {A, 9}, {A, 10}}}},
    {11, 6, 8, 6, {{{A, 9}, {A, 10}, {C, 7}, {C, 6}, {D0, 5}, {D1, 5}}}},
    {12, 7, 7, 5, {{{B0, 6}, {B1, 6}, {A, 11}, {C, 6}, {A, 9}, {A, 10}}}},
    {12, 6, 7, 6, {{{A, 9}, {A, 10}, {A, 11}, {C, 6}, {D0, 5}, {D1, 5}}}},
}};

struct StoredEnds {
  std::array<int, 6> bytes;
  hdr::Line decoded;
};

// Of every four values a byte can have three: it never ends in the bits 11 below 128, nor in 00 from there on.
bool isStorable(int value, bool topBit) { return (value & 3) != (topBit ? 0 : 3); }

template <class TopBitOf>
int nearestStorable(float value, TopBitOf topBitOf) {
  const auto below = static_cast<int>(std::floor(value));
  const int nearest = below + (value - static_cast<float>(below) > 0.5F ? 1 : 0);
  if (isStorable(nearest, topBitOf(nearest))) return nearest;
  const int other = nearest == below ? below + 1 : below;
  return isStorable(other, topBitOf(other)) ? other : 2 * nearest - other;
}

// Empty if the differences do not fit. `line` has the major channel first, and its brighter end last.
std::optional<StoredEnds> storeAsDifferences(hdr::Line line, int number, int major) {
  const EndMode& mode = kEndModes[number];
  const auto unit = static_cast<float>(1 << (12 - mode.aBits));
  for (glm::vec3& end : line) end /= unit;
  const std::array<int, 6> topBits{0, number >> 1 & 1, number >> 2 & 1, number & 1, major & 1, major >> 1};
  std::array<int, 6> fields{};
  const auto fit = [&](EndField field, float value, int least, int limit) {
    const auto topBitOf = [&](int stored) { return field == A ? (stored & 128) != 0 : topBits[field] != 0; };
    const int lowest = least + (isStorable(least, topBitOf(least)) ? 0 : 1);
    fields[field] = std::max(nearestStorable(value, topBitOf), least == 0 ? lowest : INT32_MIN);
    return fields[field] >= least && fields[field] < limit;
  };
  const auto of = [&](EndField field) { return static_cast<float>(fields[field]); };
  const int reach = 1 << (mode.dBits - 1);
  if (!fit(A, line[1][0], 0, 1 << mode.aBits) || !fit(C, of(A) - line[0][0], 0, 1 << mode.cBits) ||
      !fit(B0, of(A) - line[1][1], 0, 1 << mode.bBits) || !fit(B1, of(A) - line[1][2], 0, 1 << mode.bBits) ||
      !fit(D0, of(A) - of(B0) - of(C) - line[0][1], -reach, reach) ||
      !fit(D1, of(A) - of(B1) - of(C) - line[0][2], -reach, reach)) {
    return std::nullopt;
  }
  StoredEnds ends{{fields[A] & 255, topBits[C] << 7 | (fields[A] >> 8 & 1) << 6 | (fields[C] & 63),
                   topBits[B0] << 7 | (fields[B0] & 63), topBits[B1] << 7 | (fields[B1] & 63),
                   topBits[D0] << 7 | (fields[D0] & 31), topBits[D1] << 7 | (fields[D1] & 31)}};
  for (size_t i = 0; i < mode.spares.size(); ++i)
    ends.bytes[i < 4 ? i + 2 : i] |= (fields[mode.spares[i].field] >> mode.spares[i].bit & 1) << (i < 4 ? 6 : 5);
  const glm::vec3 bright = of(A) - glm::vec3(0, of(B0), of(B1));
  ends.decoded = {glm::max(bright - of(C) - glm::vec3(0, of(D0), of(D1)), 0.0F) * unit, glm::max(bright, 0.0F) * unit};
  if (std::max({ends.decoded[0].g, ends.decoded[0].b, ends.decoded[1].r}) > kBrightestEnd) return std::nullopt;
  for (glm::vec3& end : ends.decoded) std::swap(end[0], end[major]);
  return ends;
}

// The coarse form that holds any ends. The top bits of blue's two bytes mark it.
StoredEnds storeWhole(const hdr::Line& line) {
  StoredEnds ends{};
  for (int i = 0; i < 6; ++i) {
    const bool isBlue = i >= 4;
    const float unit = isBlue ? 32 : 16;
    const float wanted = std::clamp(line[i % 2][i / 2], isBlue ? unit : 0, kBrightestEnd - unit) / unit;
    const int value = nearestStorable(wanted, [&](int stored) { return isBlue || stored >= 128; });
    ends.bytes[i] = value | (isBlue ? 128 : 0);
    ends.decoded[i % 2][i / 2] = static_cast<float>(value) * unit;
  }
  return ends;
}

StoredEnds storeEnds(hdr::Line line) {
  for (glm::vec3& end : line) end = glm::clamp(end, 0.0F, kBrightestEnd);
  const auto majorOf = [](glm::vec3 end) { return end.r >= end.g && end.r >= end.b ? 0 : end.g >= end.b ? 1 : 2; };
  if (line[0][majorOf(line[0])] > line[1][majorOf(line[1])]) std::swap(line[0], line[1]);
  const int major = majorOf(line[1]);
  hdr::Line turned = line;
  for (glm::vec3& end : turned) std::swap(end[0], end[major]);
  for (int mode = kEndModes.size() - 1; mode >= 0; --mode) {
    if (const std::optional<StoredEnds> ends = storeAsDifferences(turned, mode, major)) return *ends;
  }
  return storeWhole(line);
}

// Each byte is six bits and a trit. Five trits share eight bits, which lie scattered between the others.
void addEnds(hdr::PackedBits& block, const std::array<int, 6>& bytes) {
  std::array<int, 6> bits{};
  std::array<int, 6> t{};
  for (size_t i = 0; i < bytes.size(); ++i) {
    const int folded = bytes[i] < 128 ? bytes[i] : 255 - bytes[i];
    bits[i] = folded >> 2 << 1 | bytes[i] >> 7;
    t[i] = folded & 3;
  }
  const int three = t[2] < 2 ? t[2] << 4 | t[1] << 2 | t[0] : t[1] < 2 ? t[1] << 4 | t[0] << 2 | 3 : 12 | t[0];
  int trits = t[4] < 2   ? t[4] << 7 | t[3] << 5 | three
              : t[3] < 2 ? t[3] << 7 | 96 | three
                         : three >> 2 << 5 | 28 | (three & 3);
  trits |= t[5] << 8;
  constexpr std::array kTritBits{2, 2, 1, 2, 1, 2};
  for (size_t i = 0; i < bits.size(); ++i) {
    block.add(bits[i], 6);
    block.add(trits, kTritBits[i]);
    trits >>= kTritBits[i];
  }
}

// ASTC bends the mantissa in three straight pieces, to come closer to a logarithm.
float astcEndOf(float halfBits) {
  const float exponent = std::floor(halfBits / 1024);
  const float mantissa = 8 * (halfBits - 1024 * exponent);
  const float bent = mantissa < 1536 ? mantissa / 3 : mantissa < 5632 ? (mantissa + 512) / 4 : (mantissa + 2048) / 5;
  return 128 * exponent + bent / 16;
}

hdr::PackedBits encodeUastcHdrBlock(hdr::Texels texels) {
  hdr::PackedBits block;
  const auto isLikeFirst = [&](glm::vec3 texel) {
    return glm::all(glm::lessThan(glm::abs(texel - texels[0]), glm::vec3(2)));
  };
  if (std::ranges::all_of(texels, isLikeFirst)) {
    constexpr uint32_t kHalfOne = 0x3C00;
    block = {{~uint64_t{3}, 0}, 64};  // a void extent, which holds its colour as half floats
    for (int c = 0; c < 3; ++c) block.add(static_cast<uint32_t>(std::lround(texels[0][c])), 16);
    block.add(kHalfOne, 16);
    return block;
  }
  for (glm::vec3& texel : texels) texel = {astcEndOf(texel.r), astcEndOf(texel.g), astcEndOf(texel.b)};
  const StoredEnds ends = storeEnds(hdr::fitLine(texels));
  constexpr uint32_t kSixteenWeights = 0x242;
  constexpr uint32_t kHdrRgb = 11;
  block.add(kSixteenWeights, 13);
  block.add(kHdrRgb, 4);
  addEnds(block, ends.bytes);
  // The weights run backwards from the block's last bit.
  for (const uint8_t step : hdr::stepsAlong(ends.decoded, texels, kAstcWeights))
    block.words[1] = block.words[1] << 4 | (step & 1) << 3 | (step & 2) << 1 | (step & 4) >> 1 | step >> 3;
  return block;
}

}  // namespace

Bytes encodeUastcHdr(std::span<const glm::vec3> texels, int width) {
  return hdr::encodeBlocks(texels, width, encodeUastcHdrBlock);
}

}  // namespace smelt
