// What a PNG file says of its colours without an ICC profile, turned into one. As in a browser, the first of these
// chunks that a file has decides: cICP, iCCP, sRGB, and gAMA with cHRM.
#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "image/decoders.h"
#include "image/png_chunks.h"

namespace smelt::decoders {
namespace {

/// x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;

constexpr Chromaticities kSrgbChromaticities{0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06};

/// In the terms of ICC: (a x + b) ^ g from d on, and c x below it.
using TransferCurve = std::array<double, 5>;

constexpr TransferCurve kSrgbCurve{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};

constexpr TransferCurve powerCurve(double exponent) { return {exponent, 1, 0, 0, 0}; }

/// By their numbers in ITU-T H.273.
std::optional<Chromaticities> chromaticitiesOfCode(int code) {
  switch (code) {
    case 1: return kSrgbChromaticities;
    case 5: return {{0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06}};
    case 6:
    case 7: return {{0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}};
    case 9: return {{0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046}};
    case 11: return {{0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}};
    case 12: return {{0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}};
    default: return std::nullopt;
  }
}

std::optional<TransferCurve> curveOfCode(int code) {
  switch (code) {
    case 1:
    case 6:
    case 14:
    case 15: return powerCurve(2.4);  // how a display shows video, by ITU-R BT.1886
    case 4: return powerCurve(2.2);
    case 5: return powerCurve(2.8);
    case 8: return powerCurve(1);
    case 13: return kSrgbCurve;
    default: return std::nullopt;
  }
}

/// Empty for sRGB, and for primaries that span no colours.
Bytes profileOf(const Chromaticities& xy, const TransferCurve& curve) {
  const auto isNear = [](double a, double b) { return std::abs(a - b) < 0.001; };
  if (curve == kSrgbCurve && std::ranges::equal(xy, kSrgbChromaticities, isNear)) return {};
  if (std::ranges::any_of(xy, [](double value) { return value > 1; }) || xy[1] < 0.01) return {};
  const cmsCIExyY white{xy[0], xy[1], 1};
  const cmsCIExyYTRIPLE primaries{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> tone(
      cmsBuildParametricToneCurve(nullptr, 4, curve.data()), cmsFreeToneCurve);
  const std::array tones{tone.get(), tone.get(), tone.get()};
  const std::unique_ptr<void, decltype(&cmsCloseProfile)> profile(cmsCreateRGBProfile(&white, &primaries, tones.data()),
                                                                  cmsCloseProfile);
  cmsUInt32Number size = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) return {};
  Bytes bytes(size);
  cmsSaveProfileToMem(profile.get(), bytes.data(), &size);
  return bytes;
}

}  // namespace

Bytes profileOfPng(ByteView bytes, Bytes embedded) {
  constexpr double kUnit = 100000;
  std::vector<PngChunk> chunks = pngChunks(bytes);
  chunks.erase(std::ranges::find(chunks, "IDAT", &PngChunk::type), chunks.end());
  const auto dataOf = [&](std::string_view type) {
    const auto found = std::ranges::find(chunks, type, &PngChunk::type);
    return found == chunks.end() ? ByteView() : found->data;
  };
  if (const ByteView codes = dataOf("cICP"); codes.size() == 4 && codes[2] == 0 && codes[3] == 1) {
    const std::optional<Chromaticities> xy = chromaticitiesOfCode(codes[0]);
    const std::optional<TransferCurve> curve = curveOfCode(codes[1]);
    if (xy && curve) return profileOf(*xy, *curve);
    // The chunk is no profile, so that HDR, which has none, is reported as one that cannot be used.
    if (embedded.empty()) return copyOf(codes);
  }
  const ByteView gamma = dataOf("gAMA");
  if (!embedded.empty() || !dataOf("sRGB").empty() || gamma.size() != 4) return embedded;

  Chromaticities xy = kSrgbChromaticities;
  if (const ByteView stored = dataOf("cHRM"); stored.size() == 4 * xy.size()) {
    for (size_t i = 0; i < xy.size(); ++i) xy[i] = bigEndian32(&stored[4 * i]) / kUnit;
  }
  const double encoding = bigEndian32(gamma.data()) / kUnit;
  if (encoding < 0.05 || encoding > 20) return {};
  // Most programs write 1 / 2.2, or 0.45, when they mean sRGB.
  return profileOf(xy, encoding > 0.449 && encoding < 0.46 ? kSrgbCurve : powerCurve(1 / encoding));
}

}  // namespace smelt::decoders
