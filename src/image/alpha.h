#pragma once

#include "image/image.h"

/// Keeps transparency looking right once a GPU filters it.
namespace smelt {

/// Gives fully transparent pixels the colour of the visible ones near them, and far from any the mean visible colour,
/// which costs the fewest bytes. Alpha is unchanged.
void bleedColor(Image& image, Wrap wrapS, Wrap wrapT);

/// The share of pixels that pass an alpha test. `cutoff` is from 0 to 1.
double alphaCoverage(const Image& image, double cutoff);

/// Rescales alpha so that `coverage` of the pixels pass the test, to the nearest pixel.
void holdAlphaCoverage(Image& image, double cutoff, double coverage);

}  // namespace smelt
