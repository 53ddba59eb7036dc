// The maths library picks its code by CPU, and its last bits may differ. So these tables use plain arithmetic only.
#include "image/resample_kernel.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace smelt {
namespace {

constexpr double kLobes = 3;

double sinOfPiTimes(double x) {
  const double whole = std::round(x);
  const double angle = (x - whole) * std::numbers::pi;
  double term = angle;
  double sum = angle;
  for (int n = 2; n < 16; n += 2) sum += term *= -angle * angle / (n * (n + 1));
  return static_cast<int>(whole) % 2 == 0 ? sum : -sum;
}

double lanczos(double x) {
  if (std::abs(x) >= kLobes) return 0;
  if (x == 0) return 1;
  return kLobes * sinOfPiTimes(x) * sinOfPiTimes(x / kLobes) / (std::numbers::pi * std::numbers::pi * x * x);
}

double srgbToLight(double value) {
  if (value <= 0.04045) return value / 12.92;
  const double base = (value + 0.055) / 1.055;
  double root = 1;  // the fifth root of base squared, by Newton's method
  for (int i = 0; i < 16; ++i) root = (4 * root + base * base / (root * root * root * root)) / 5;
  return base * base * root;
}

TransferTables makeTables(bool srgb) {
  const auto light = [&](double value) { return srgb ? srgbToLight(value / 255) : value / 255; };
  TransferTables tables{};
  int step = 0;
  for (int value = 0; value < 256; ++value) {
    tables.toLight[value] = static_cast<float>(light(value));
    const double end = light(value + 0.5) * TransferTables::kSteps;
    for (; step < end && step <= TransferTables::kSteps; ++step) tables.toByte[step] = static_cast<uint8_t>(value);
  }
  return tables;
}

}  // namespace

ResampleKernel::ResampleKernel(int from, int to) {
  const double scale = static_cast<double>(from) / to;
  const double stretch = std::max(scale, 1.0);
  taps = from == to ? 1 : static_cast<int>(std::ceil(2 * kLobes * stretch));
  std::vector<double> exact(taps);
  double sum = 0;
  double lastOffset = 1;
  for (int i = 0; i < to; ++i) {
    const double centre = (i + 0.5) * scale - 0.5;
    first.push_back(from == to ? i : static_cast<int>(std::floor(centre - kLobes * stretch)) + 1);
    // At whole ratios, as between mips, every pixel has the same weights.
    if (const double offset = first.back() - centre; offset != lastOffset) {
      lastOffset = offset;
      sum = 0;
      for (int tap = 0; tap < taps; ++tap) sum += exact[tap] = lanczos((offset + tap) / stretch);
    }
    for (const double weight : exact) weights.push_back(static_cast<float>(weight / sum));
  }
}

const TransferTables& transferTables(bool srgb) {
  static const TransferTables kSrgb = makeTables(true);
  static const TransferTables kLinear = makeTables(false);
  return srgb ? kSrgb : kLinear;
}

}  // namespace smelt
