#pragma once

#include "geometry/lanes.h"

namespace smelt::simplify {

/// An error as a function of a vertex's offset x from where it stands: x'Ax + 2b'x + c.
/// Measuring from the vertex and not from the origin is what lets floats do.
struct Quadric {
  Float4 squares{};  // A's diagonal, and c
  Float4 mixed{};    // A's xy, yz and zx; the last lane means nothing
  Float4 b{};        // nor does this one's

  /// Adds weight * (slope . x + offset)^2, for a plane that has its slope in three lanes and its offset in the last.
  void addPlane(Float4 plane, float weight) {
    const Float4 weighted = plane * weight;
    squares += weighted * plane;
    mixed += weighted * swizzle<1, 2, 0, 3>(plane);
    b += weighted * swizzle<3, 3, 3, 3>(plane);
  }

  void operator+=(const Quadric& other) {
    squares += other.squares;
    mixed += other.mixed;
    b += other.b;
  }

  /// The same error, measured from `origin`, whose last lane must be zero.
  Quadric from(Float4 origin) const {
    const Float4 product = squares * origin + mixed * swizzle<1, 2, 0, 3>(origin) + swizzle<2, 0, 1, 3>(mixed * origin);
    return {squares + dotInLast(product + 2.0f * b, origin), mixed, b + product};
  }
};

}  // namespace smelt::simplify
