// The attribute codec of KHR_meshopt_compression, whose version 0 is that of EXT_meshopt_compression.
//
// Elements go in blocks. A block holds one plane for each byte of an element, with the differences from the element
// before. A plane goes in groups of 16, each with a width in bits; a difference that does not fit that width is marked
// by all ones, and follows the group as a whole byte.
//
// The narrowest width gives the smallest file, but not the smallest download: gzip codes whole bytes by how common they
// are, and finds repeats only on byte boundaries. So the encoder tries leaving some widths out.
#include "formats/gltf/vertex_codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <memory>

#include <libdeflate.h>

namespace smelt::gltf {
namespace {

constexpr size_t kGroup = 16;
constexpr uint8_t kCodecHeader = 0xA0;
enum Control : uint8_t { kNarrowWidths, kWideWidths, kAllZero, kLiteral };
enum ChannelMode : uint8_t { kByteDeltas, kShortDeltas, kRotatedXor };

using Widths = std::array<int, 4>;
using Plane = std::array<uint8_t, 256>;

Widths widthsOf(int version, int control) {
  return version == 0 ? Widths{0, 2, 4, 8} : control == kNarrowWidths ? Widths{0, 1, 2, 4} : Widths{1, 2, 4, 8};
}

size_t blockLengthOf(size_t stride) { return std::min<size_t>(8192 / stride & ~(kGroup - 1), 256); }
size_t tailLengthOf(size_t stride, int version) { return stride + (version ? stride / 4 : 0); }
size_t paddedTailOf(size_t stride, int version) {
  return std::max<size_t>(tailLengthOf(stride, version), version ? 24 : 32);
}

// Single bits are packed from the lowest up, and wider values from the highest down.
int shiftOf(size_t index, int width) {
  const int offset = static_cast<int>(index) * width % 8;
  return width == 1 ? offset : 8 - width - offset;
}

uint32_t wordAt(const uint8_t* bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// The differences of the bytes, or of the halves, of two words, with small ones of either sign as small numbers.
uint32_t differenceOf(uint32_t value, uint32_t before, int bits) {
  const uint32_t mask = (1U << bits) - 1;
  uint32_t result = 0;
  for (int shift = 0; shift < 32; shift += bits) {
    const uint32_t change = ((value >> shift) - (before >> shift)) & mask;
    result |= ((change >> (bits - 1) ? ~(change << 1) : change << 1) & mask) << shift;
  }
  return result;
}

uint32_t withDifference(uint32_t before, uint32_t difference, int bits) {
  const uint32_t mask = (1U << bits) - 1;
  uint32_t result = 0;
  for (int shift = 0; shift < 32; shift += bits) {
    const uint32_t code = difference >> shift & mask;
    result |= (((before >> shift) + (code & 1 ? ~(code >> 1) : code >> 1)) & mask) << shift;
  }
  return result;
}

struct Style {
  int version = 0;
  std::array<int, 4> banned{};  // for each byte of a word, the sum of the widths that are not to be used
  ChannelMode mode = kByteDeltas;
};

constexpr size_t kUnfit = 1 << 16;

size_t groupSize(const uint8_t* group, int width) {
  if (width == 8) return kGroup;
  const auto sentinel = static_cast<uint8_t>(width ? (1 << width) - 1 : 1);
  size_t outliers = 0;
  for (size_t i = 0; i < kGroup; ++i) outliers += group[i] >= sentinel;
  return width == 0 && outliers ? kUnfit : 2 * static_cast<size_t>(width) + outliers;
}

// Returns false if some group fits none of the widths.
bool encodeGroups(const Plane& plane, size_t length, const Widths& widths, int banned, Bytes& out) {
  const size_t groups = (length + kGroup - 1) / kGroup;
  const size_t header = out.size();
  out.resize(header + (groups + 3) / 4);
  for (size_t index = 0; index < groups; ++index) {
    const uint8_t* group = &plane[index * kGroup];
    size_t choice = 0;
    size_t least = kUnfit;
    for (size_t each = 0; each < widths.size() && least > 0; ++each) {
      const size_t size = widths[each] & banned ? kUnfit : groupSize(group, widths[each]);
      // A tie goes to whole bytes.
      if (size > least) continue;
      least = size;
      choice = each;
    }
    if (least == kUnfit) return false;
    out[header + index / 4] |= static_cast<uint8_t>(choice << (index % 4 * 2));
    const int width = widths[choice];
    if (width == 8) out.insert(out.end(), group, group + kGroup);
    if (width == 8 || width == 0) continue;
    const size_t start = out.size();
    const auto sentinel = static_cast<uint8_t>((1 << width) - 1);
    out.resize(start + 2 * static_cast<size_t>(width));
    for (size_t i = 0; i < kGroup; ++i) {
      out[start + i * width / 8] |= static_cast<uint8_t>(std::min(group[i], sentinel) << shiftOf(i, width));
      if (group[i] >= sentinel) out.push_back(group[i]);
    }
  }
  return true;
}

Control encodePlane(const Plane& plane, size_t length, int banned, Bytes& out) {
  if (plane == Plane{}) return kAllZero;
  Control control = kLiteral;
  Bytes best(plane.data(), plane.data() + length);
  for (const Control each : {kNarrowWidths, kWideWidths}) {
    Bytes bytes;
    if (!encodeGroups(plane, length, widthsOf(1, each), banned, bytes) || bytes.size() >= best.size()) continue;
    best = std::move(bytes);
    control = each;
  }
  append(out, best);
  return control;
}

Bytes encodeInStyle(ByteView elements, size_t stride, const Style& style) {
  const size_t count = elements.size() / stride;
  Bytes out{static_cast<uint8_t>(kCodecHeader | style.version)};
  for (size_t first = 0; first < count; first += blockLengthOf(stride)) {
    const size_t length = std::min(count - first, blockLengthOf(stride));
    const size_t controls = out.size();
    if (style.version) out.resize(controls + stride / 4);
    for (size_t channel = 0; channel < stride / 4; ++channel) {
      std::array<Plane, 4> planes{};
      uint32_t before = wordAt(&elements[(first ? first - 1 : 0) * stride + 4 * channel]);
      for (size_t i = 0; i < length; ++i) {
        const uint32_t value = wordAt(&elements[(first + i) * stride + 4 * channel]);
        if (value == before) continue;
        const uint32_t difference =
            style.mode == kShortDeltas ? differenceOf(value, before, 16) : differenceOf(value, before, 8);
        for (size_t k = 0; k < 4; ++k) planes[k][i] = static_cast<uint8_t>(difference >> (8 * k));
        before = value;
      }
      for (size_t k = 0; k < 4; ++k) {
        if (style.version == 0) {
          encodeGroups(planes[k], length, widthsOf(0, 0), style.banned[k], out);
        } else {
          const Control control = encodePlane(planes[k], length, style.banned[k], out);
          out[controls + channel] |= static_cast<uint8_t>(control << (2 * k));
        }
      }
    }
  }
  out.resize(out.size() + paddedTailOf(stride, style.version) - tailLengthOf(stride, style.version));
  append(out, elements.first(std::min(stride, elements.size())));
  if (elements.empty()) out.resize(out.size() + stride);
  if (style.version) out.insert(out.end(), stride / 4, style.mode);
  return out;
}

// A long stream is judged by pieces from all along it.
Bytes sampleOf(ByteView elements, size_t stride) {
  constexpr size_t kPieces = 8;
  constexpr size_t kPieceLength = 1024;
  const size_t count = elements.size() / stride;
  if (count <= kPieces * kPieceLength) return copyOf(elements);
  Bytes sample;
  for (size_t piece = 0; piece < kPieces; ++piece)
    append(sample, elements.subspan(count / kPieces * piece * stride, kPieceLength * stride));
  return sample;
}

// Takes a plane off the front of `data`, or returns false if that is too short.
bool decodePlane(ByteView& data, size_t length, int version, int control, Plane& plane) {
  const auto take = [&](size_t size) {
    const uint8_t* bytes = size <= data.size() ? data.data() : nullptr;
    if (bytes) data = data.subspan(size);
    return bytes;
  };
  plane = {};
  if (control == kAllZero) return true;
  const size_t groups = (length + kGroup - 1) / kGroup;
  const uint8_t* header = take(control == kLiteral ? length : (groups + 3) / 4);
  if (header && control == kLiteral) std::copy_n(header, length, plane.data());
  if (!header || control == kLiteral) return header != nullptr;
  const Widths widths = widthsOf(version, control);
  for (size_t index = 0; index < groups; ++index) {
    const int width = widths[header[index / 4] >> (index % 4 * 2) & 3];
    const uint8_t* packed = take(2 * static_cast<size_t>(width));
    if (!packed) return false;
    const int sentinel = (1 << width) - 1;
    for (size_t i = 0; i < kGroup && width > 0; ++i) {
      uint8_t& value = plane[index * kGroup + i];
      value = static_cast<uint8_t>(packed[i * width / 8] >> shiftOf(i, width) & sentinel);
      if (width == 8 || value != sentinel) continue;
      const uint8_t* whole = take(1);
      if (!whole) return false;
      value = *whole;
    }
  }
  return true;
}

template <class Unsigned, class Change>
void changeColors(std::span<uint8_t> elements, Change change) {
  for (size_t at = 0; at < elements.size(); at += 4 * sizeof(Unsigned)) {
    std::array<Unsigned, 4> color{};
    std::memcpy(color.data(), &elements[at], sizeof color);
    change(color);
    std::memcpy(&elements[at], color.data(), sizeof color);
  }
}

constexpr auto kToLumaChroma = []<class Unsigned>(std::array<Unsigned, 4>& color) {
  constexpr int kTop = 1 << (8 * sizeof(Unsigned) - 1);
  // Halving towards zero keeps each channel that the decoder rebuilds between the least and the greatest of the three.
  const int orange = (color[0] - color[2]) / 2;
  const int middle = color[2] + orange;
  const int green = (color[1] - middle) / 2;
  color = {static_cast<Unsigned>(middle + green), static_cast<Unsigned>(orange), static_cast<Unsigned>(green),
           static_cast<Unsigned>(kTop | color[3] >> 1)};
};

constexpr auto kFromLumaChroma = []<class Unsigned>(std::array<Unsigned, 4>& color) {
  using Signed = std::make_signed_t<Unsigned>;
  constexpr float kFull = std::numeric_limits<Unsigned>::max();
  const int range = std::max(1, (1 << std::bit_width(color[3])) - 1);
  const int alpha = color[3] & range >> 1;
  const int luma = color[0];
  const int orange = static_cast<Signed>(color[1]);  // NOLINT(bugprone-signed-char-misuse): these are numbers
  const int green = static_cast<Signed>(color[2]);   // NOLINT(bugprone-signed-char-misuse)
  const std::array parts{luma + orange - green, luma + green, luma - orange - green, alpha << 1 | (alpha & 1)};
  for (size_t k = 0; k < 4; ++k) {
    const float scaled = static_cast<float>(parts[k]) * (kFull / static_cast<float>(range));
    color[k] = static_cast<Unsigned>(std::clamp(std::round(scaled), 0.0f, kFull));
  }
};

}  // namespace

size_t downloadSize(ByteView bytes) {
  constexpr size_t kBytesPerUncompressedByte = 16;
  thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> kCompressor(
      libdeflate_alloc_compressor(4), libdeflate_free_compressor);
  Bytes deflated(libdeflate_deflate_compress_bound(kCompressor.get(), bytes.size()));
  return libdeflate_deflate_compress(kCompressor.get(), bytes.data(), bytes.size(), deflated.data(), deflated.size()) +
         bytes.size() / kBytesPerUncompressedByte;
}

size_t estimateAttributes(ByteView elements, size_t stride) {
  return downloadSize(encodeInStyle(sampleOf(elements, stride), stride, {.banned = {4, 4, 4, 4}}));
}

Bytes encodeAttributes(ByteView elements, size_t stride, int version, Effort effort) {
  const Bytes sample = sampleOf(elements, stride);
  Style best{version};
  size_t least = SIZE_MAX;
  const auto attempt = [&](const Style& style) {
    const size_t size = downloadSize(encodeInStyle(sample, stride, style));
    if (size < least) best = style;
    least = std::min(least, size);
  };
  constexpr std::array kBans{0, 4, 1 + 2 + 4};
  for (int mode = kByteDeltas; mode <= version; ++mode) {
    for (const int banned : kBans) attempt({version, {banned, banned, banned, banned}, static_cast<ChannelMode>(mode)});
  }
  // Low bytes are noisy and high ones are sparse, so each may do best with other widths.
  for (size_t k = 0; k < 4 && effort == Effort::Full; ++k) {
    for (Style style = best; const int banned : kBans) {
      if (std::exchange(style.banned[k], banned) != banned) attempt(style);
    }
  }
  return encodeInStyle(elements, stride, best);
}

std::optional<Bytes> decodeAttributes(ByteView packed, size_t count, size_t stride) {
  if (packed.empty() || (packed[0] & ~1) != kCodecHeader) return std::nullopt;
  const int version = packed[0] & 1;
  if (packed.size() <= paddedTailOf(stride, version)) return std::nullopt;
  const ByteView tail = packed.last(tailLengthOf(stride, version));
  ByteView data = packed.subspan(1, packed.size() - 1 - paddedTailOf(stride, version));
  Bytes elements(count * stride);
  for (size_t first = 0; first < count; first += blockLengthOf(stride)) {
    const size_t length = std::min(count - first, blockLengthOf(stride));
    if (version && data.size() < stride / 4) return std::nullopt;
    const ByteView controls = data.first(version ? stride / 4 : 0);
    data = data.subspan(controls.size());
    for (size_t channel = 0; channel < stride / 4; ++channel) {
      const int mode = version ? tail[stride + channel] : int{kByteDeltas};
      if (mode > kShortDeltas && (mode & 15) != kRotatedXor) return std::nullopt;
      std::array<Plane, 4> planes;
      for (size_t k = 0; k < 4; ++k) {
        if (!decodePlane(data, length, version, version ? controls[channel] >> (2 * k) & 3 : 0, planes[k]))
          return std::nullopt;
      }
      uint32_t value = wordAt(first ? &elements[(first - 1) * stride + 4 * channel] : &tail[4 * channel]);
      for (size_t i = 0; i < length; ++i) {
        const uint32_t difference =
            planes[0][i] | planes[1][i] << 8 | planes[2][i] << 16 | uint32_t{planes[3][i]} << 24;
        value = mode == kByteDeltas    ? withDifference(value, difference, 8)
                : mode == kShortDeltas ? withDifference(value, difference, 16)
                                       : value ^ std::rotr(difference, mode >> 4);
        std::memcpy(&elements[(first + i) * stride + 4 * channel], &value, sizeof value);
      }
    }
  }
  return data.empty() ? std::optional(std::move(elements)) : std::nullopt;
}

void applyColorFilter(std::span<uint8_t> elements, size_t stride) {
  stride == 4 ? changeColors<uint8_t>(elements, kToLumaChroma) : changeColors<uint16_t>(elements, kToLumaChroma);
}

void undoColorFilter(std::span<uint8_t> elements, size_t stride) {
  stride == 4 ? changeColors<uint8_t>(elements, kFromLumaChroma) : changeColors<uint16_t>(elements, kFromLumaChroma);
}

}  // namespace smelt::gltf
