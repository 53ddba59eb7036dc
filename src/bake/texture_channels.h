#pragma once

#include "bake/texture_settings.h"
#include "core/report.h"
#include "image/bc_decoder.h"
#include "texture/visibility.h"

/// Which channels of an image a block format keeps, and how their error is judged.
namespace smelt {

/// Bump maps, two-channel normals and sprites all get called "normal", and treating them as unit vectors ruins them.
bool holdsUnitVectors(const Image& image);

/// What `uastcRdoLambda: auto` and the format `auto` hold an image to.
LossLimit lossLimitOf(const Image& image, const TextureSettings& settings);

/// Resolves `bc` and `redOnly`, which count only for some formats.
TextureSettings withStoredChannels(TextureSettings settings, const Image& image);

/// Of resolved settings.
BcFormat bcFormatOf(const TextureSettings& settings);

/// Whether the format keeps any alpha.
bool storesAlpha(const TextureSettings& settings);

/// Reports what the format of resolved settings drops of the image.
void reportDroppedChannels(const Image& image, const TextureSettings& settings, Report& report);

/// Makes the image opaque, and grey by its red.
void keepOnlyRed(Image& image);

/// The image as BC1 can hold it: each texel opaque, or transparent black if it fails the alpha test.
Image withOneBitAlpha(Image image, const TextureSettings& settings);

}  // namespace smelt
