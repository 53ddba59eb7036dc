#pragma once

#include <array>
#include <cstdint>

#include <glm/vec3.hpp>

/// Four floats in one register. Each lane is computed alone, so the results are the same on every CPU.
namespace smelt {

using Float4 = float __attribute__((vector_size(16)));
using Mask4 = int32_t __attribute__((vector_size(16)));

inline Float4 toLanes(const glm::vec3& vector, float last = 0) { return Float4{vector.x, vector.y, vector.z, last}; }
inline glm::vec3 firstThree(Float4 lanes) { return {lanes[0], lanes[1], lanes[2]}; }

template <int A, int B, int C, int D>
Float4 swizzle(Float4 lanes) {
  return __builtin_shufflevector(lanes, lanes, A, B, C, D);
}

/// The dot product of the first three lanes, in the last. The others are zero.
inline Float4 dotInLast(Float4 a, Float4 b) {
  const Float4 products = a * b;
  const Float4 sum = swizzle<0, 0, 0, 0>(products) + swizzle<1, 1, 1, 1>(products) + swizzle<2, 2, 2, 2>(products);
  return reinterpret_cast<Float4>(reinterpret_cast<Mask4>(sum) & Mask4{0, 0, 0, -1});
}

inline Float4 minLanes(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 maxLanes(Float4 a, Float4 b) { return a > b ? a : b; }

inline std::array<Float4, 4> transposed(Float4 a, Float4 b, Float4 c, Float4 d) {
  const Float4 lowAb = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const Float4 lowCd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const Float4 highAb = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Float4 highCd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return {__builtin_shufflevector(lowAb, lowCd, 0, 1, 4, 5), __builtin_shufflevector(lowAb, lowCd, 2, 3, 6, 7),
          __builtin_shufflevector(highAb, highCd, 0, 1, 4, 5), __builtin_shufflevector(highAb, highCd, 2, 3, 6, 7)};
}

}  // namespace smelt
