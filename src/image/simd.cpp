#include "image/simd.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string_view>

namespace smelt {
namespace {

SimdTarget targetOfEnvironment() {
  const char* value = std::getenv("SMELT_SIMD");
  constexpr std::array<std::string_view, 3> kNames{"baseline", "sse4", "avx2"};
  return static_cast<SimdTarget>(std::ranges::find(kNames, value != nullptr ? value : "") - kNames.begin());
}

std::atomic<SimdTarget>& current() {
  static std::atomic<SimdTarget> target = std::min(bestSimdTarget(), targetOfEnvironment());
  return target;
}

}  // namespace

SimdTarget bestSimdTarget() {
#if defined(__x86_64__)
  // These are the features that Highway lets the compiler assume for each target.
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("pclmul") || !__builtin_cpu_supports("aes")) {
    return SimdTarget::Baseline;
  }
  if (!__builtin_cpu_supports("x86-64-v3")) return SimdTarget::Sse4;
  return __builtin_cpu_supports("x86-64-v4") ? SimdTarget::Avx512 : SimdTarget::Avx2;
#else
  return SimdTarget::Baseline;
#endif
}

SimdTarget simdTarget() { return current().load(std::memory_order_relaxed); }

void limitSimdTarget(SimdTarget widest) { current() = std::min(bestSimdTarget(), widest); }

}  // namespace smelt
