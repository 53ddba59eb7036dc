// The sky's half of the split sum: its convolution with the GGX lobe, seen head on (Karis, "Real Shading in Unreal
// Engine 4", 2013). A narrow lobe is sampled from mips that match each sample's share of it (Krivanek and Colbert,
// "Real-time Shading with Filtered Importance Sampling", 2008), and a wide one is summed over a whole small mip.
#include "sky/prefilter.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <glm/geometric.hpp>

#include "platform/parallel.h"

namespace smelt {
namespace {

// The mip that wide lobes are summed over, and the narrowest lobe that its texels resolve.
constexpr int kSummedSize = 32;
constexpr double kNarrowestSummedAlpha = 0.08;

struct LobeSample {
  glm::vec3 direction;  // with Z along the normal
  float weight;
  size_t mip;
  float towardsNextMip;
};

// A golden-angle spiral. The outer samples stand for ever smaller parts of the lobe, since its long tail is what
// spreads the glow of a lamp.
std::vector<LobeSample> samplesOfLobe(double alpha, int count, int size, size_t mips) {
  constexpr double kGoldenAngle = 2.399963229728653;
  const double texelAngle = 4 * std::numbers::pi / (kCubeFaces * static_cast<double>(size) * size);
  std::vector<LobeSample> samples;
  double total = 0;
  for (int i = 0; i < count; ++i) {
    const double rest = 1 - (i + 0.5) / count;
    const double share = 1 - rest * rest;
    const double part = 2 * rest / count;
    const double halfCosineSquared = (1 - share) / (1 + (alpha * alpha - 1) * share);
    const double cosine = 2 * halfCosineSquared - 1;
    if (cosine <= 0) break;
    const double spread = 1 + (alpha * alpha - 1) * halfCosineSquared;
    const double density = alpha * alpha / (4 * std::numbers::pi * spread * spread);
    // Half a level more makes neighbouring samples overlap, so that the sun does not show as a pattern of dots.
    const double mip =
        std::clamp(0.5 * std::log2(part / (density * texelAngle)) + 0.5, 0.0, static_cast<double>(mips) - 1.001);
    const double sine = std::sqrt(1 - cosine * cosine);
    samples.push_back({{sine * std::cos(i * kGoldenAngle), sine * std::sin(i * kGoldenAngle), cosine},
                       static_cast<float>(cosine * part),
                       static_cast<size_t>(mip),
                       static_cast<float>(mip - std::floor(mip))});
    total += cosine * part;
  }
  for (LobeSample& sample : samples) sample.weight /= static_cast<float>(total);
  return samples;
}

template <class Shade>
Cubemap shadeCube(int size, Shade shade) {
  Cubemap cube = Cubemap::blank(size);
  parallelFor(size_t{kCubeFaces} * size, [&](size_t row) {
    for (size_t i = row * size; i < (row + 1) * size; ++i) cube.texels[i] = shade(cube.directionOf(i));
  });
  return cube;
}

Cubemap sampledLevel(std::span<const CubeSampler> mips, std::span<const LobeSample> samples, int size) {
  return shadeCube(size, [&](glm::vec3 normal) {
    const glm::vec3 tangent = glm::normalize(glm::vec3(normal.z, 0, -normal.x));  // no texel lies right on a pole
    const glm::vec3 bitangent = glm::cross(normal, tangent);
    glm::vec3 sum(0);
    for (const auto& [local, weight, mip, towardsNextMip] : samples) {
      const CubePoint point = cubePointOf(local.x * tangent + local.y * bitangent + local.z * normal);
      const glm::vec3 fine = mips[mip].at(point);
      sum += weight * (fine + (mips[mip + 1].at(point) - fine) * towardsNextMip);
    }
    return sum;
  });
}

Cubemap summedLevel(const Cubemap& source, double alpha, int size) {
  std::vector<glm::vec3> directions;
  std::vector<float> solidAngles;
  for (size_t i = 0; i < source.texels.size(); ++i) {
    directions.push_back(source.directionOf(i));
    solidAngles.push_back(source.solidAngleOf(i));
  }
  const auto alphaSquared = static_cast<float>(alpha * alpha);
  return shadeCube(size, [&](glm::vec3 normal) {
    glm::vec3 sum(0);
    float total = 0;
    for (size_t i = 0; i < directions.size(); ++i) {
      const float cosine = glm::dot(normal, directions[i]);
      if (cosine <= 0) continue;
      const float spread = 1 + (alphaSquared - 1) * (1 + cosine) / 2;
      const float weight = solidAngles[i] * cosine / (spread * spread);
      sum += weight * source.texels[i];
      total += weight;
    }
    return sum / total;
  });
}

}  // namespace

std::vector<double> roughnessOfLevels(int size) {
  const int last = std::countr_zero(static_cast<unsigned>(size / kRoughestSize));
  std::vector<double> roughness;
  for (int level = 0; level <= last; ++level) roughness.push_back(1 - std::sqrt(1 - static_cast<double>(level) / last));
  return roughness;
}

std::vector<Cubemap> prefilteredLevels(const Cubemap& sky) {
  std::vector<CubeSampler> mips;
  Cubemap summed;
  for (Cubemap mip = sky; mip.size > 1; mip = halvedCube(mip)) {
    mips.emplace_back(mip);
    if (mip.size == std::min(kSummedSize, sky.size)) summed = mip;
  }
  const std::vector<double> roughness = roughnessOfLevels(sky.size);
  std::vector<Cubemap> levels{sky};
  for (size_t level = 1; level < roughness.size(); ++level) {
    const int size = sky.size >> level;
    const double alpha = roughness[level] * roughness[level];
    // The large levels have narrow lobes, which few samples cover.
    const int count = std::clamp(16'384 / size, 32, 512);
    levels.push_back(alpha >= kNarrowestSummedAlpha && size <= kSummedSize
                         ? summedLevel(summed, alpha, size)
                         : sampledLevel(mips, samplesOfLobe(alpha, count, sky.size, mips.size()), size));
  }
  return levels;
}

}  // namespace smelt
