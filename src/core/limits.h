#pragma once

#include <cstddef>

/// Input past these is refused before it costs time or memory. docs/limits.md lists them for users.
namespace smelt::limits {

/// What one model's arrays may take once decompressed. WebAssembly can address only 4 GiB in all.
constexpr size_t kModelBytes = size_t{sizeof(size_t) > 4 ? 4 : 1} << 30;
/// Nesting of JSON values and of FBX records.
constexpr size_t kNesting = 200;
/// Length of a chain of parents. Passes may recurse this deep.
constexpr size_t kNodeDepth = 1024;
constexpr size_t kImageSide = 32768;
constexpr size_t kImagePixels = size_t{16384} * 16384;
/// Of all channels together, at 48 kHz or the sound's own rate. A bake holds them twice.
constexpr size_t kSoundSamples = kModelBytes / 2 / sizeof(float);
constexpr size_t kHdrPixels = kModelBytes / 32;
constexpr size_t kFontBytes = size_t{128} << 20;
/// Of one sheet, and glyphs of one font atlas.
constexpr size_t kSprites = 65536;
constexpr size_t kArrayLayers = 2048;

}  // namespace smelt::limits
