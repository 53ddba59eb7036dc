// BC6H, as the Khronos Data Format Specification describes it. The modes of one region trade the precision of the first
// end against the reach of the second, so the most precise one that reaches is the best.
#include <algorithm>

#include <glm/common.hpp>

#include "texture/hdr/hdr_line.h"

namespace smelt {
namespace {

struct Bc6hMode {
  uint32_t code;
  int bits;
  int deltaBits;  // 10 means that the second end is stored whole
};

constexpr std::array<Bc6hMode, 4> kBc6hModes{{{15, 16, 4}, {11, 12, 8}, {7, 11, 9}, {3, 10, 10}}};
constexpr hdr::Steps kBc6hWeights{0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64};

hdr::PackedBits packBc6h(const Bc6hMode& mode, std::array<glm::ivec3, 2> ends, hdr::Steps steps) {
  // The first step's top bit is not stored.
  if (steps[0] >= 8) {
    std::swap(ends[0], ends[1]);
    for (uint8_t& step : steps) step = 15 - step;
  }
  hdr::PackedBits block;
  block.add(mode.code, 5);
  for (int c = 0; c < 3; ++c) block.add(ends[0][c], 10);
  for (int c = 0; c < 3; ++c) {
    block.add(ends[1][c] - (mode.bits > 10 ? ends[0][c] : 0), mode.deltaBits);
    for (int bit = mode.bits - 1; bit >= 10; --bit) block.add(ends[0][c] >> bit, 1);
  }
  for (size_t i = 0; i < steps.size(); ++i) block.add(steps[i], i == 0 ? 3 : 4);
  return block;
}

hdr::PackedBits encodeBc6hBlock(hdr::Texels texels) {
  // A decoder scales by 31 / 64 last, and rounds down.
  for (glm::vec3& texel : texels) texel = (texel + 0.5F) * (64.0F / 31);
  const hdr::Line line = hdr::fitLine(texels);
  for (size_t i = 0;; ++i) {
    const Bc6hMode& mode = kBc6hModes[i];
    const auto unit = static_cast<float>(1 << (16 - mode.bits));
    const auto quantise = [&](glm::vec3 end) { return glm::ivec3(glm::clamp(end, 0.0F, 65535.0F) / unit); };
    const std::array ends{quantise(line[0]), quantise(line[1])};
    const glm::ivec3 reach = glm::abs(ends[1] - ends[0]);
    if (mode.bits > 10 && std::max({reach.r, reach.g, reach.b}) >= 1 << (mode.deltaBits - 1)) continue;
    const hdr::Line decoded{(glm::vec3(ends[0]) + 0.5F) * unit, (glm::vec3(ends[1]) + 0.5F) * unit};
    return packBc6h(mode, ends, hdr::stepsAlong(decoded, texels, kBc6hWeights));
  }
}

}  // namespace

Bytes encodeBc6h(std::span<const glm::vec3> texels, int width) {
  return hdr::encodeBlocks(texels, width, encodeBc6hBlock);
}

}  // namespace smelt
