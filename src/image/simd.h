#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

/// Picks among the targets that Highway compiled. Its own dispatcher lives in a shared library that spends 4 ms
/// calibrating a timer when it loads, which every command would pay.
namespace smelt {

enum class SimdTarget : uint8_t { Baseline, Sse4, Avx2, Avx512 };

/// The widest that this CPU has.
SimdTarget bestSimdTarget();

/// The best, unless `limitSimdTarget` or the environment's SMELT_SIMD (baseline, sse4 or avx2) holds it back.
extern std::atomic<SimdTarget> currentSimdTarget;

/// For tests and benchmarks: output is the same on every target.
void limitSimdTarget(SimdTarget widest);

/// `versions` go by SimdTarget, and are null where a target was not compiled.
template <class Function>
Function* pickSimdVersion(const std::array<Function*, 4>& versions) {
  auto target = static_cast<size_t>(currentSimdTarget.load(std::memory_order_relaxed));
  while (versions[target] == nullptr) --target;
  return versions[target];
}

}  // namespace smelt

/// The version of a function in HWY_NAMESPACE that suits this CPU.
#define SMELT_SIMD(function)                                                                 \
  ::smelt::pickSimdVersion<decltype(HWY_STATIC_DISPATCH(function))>(                         \
      {&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), \
       HWY_CHOOSE_AVX3(function)})
