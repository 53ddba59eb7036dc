#include "image/simd.h"

#include <algorithm>
#include <atomic>
#include <string_view>
#include "platform/process.h"

namespace smelt {
namespace {

SimdTarget targetOfEnvironment() {
  const std::string value = environmentVariable("SMELT_SIMD");
  constexpr std::array<std::string_view, 3> kNames{"baseline", "sse4", "avx2"};
  return static_cast<SimdTarget>(std::ranges::find(kNames, value) - kNames.begin());
}

}  // namespace

SimdTarget bestSimdTarget() {
#if defined(__x86_64__)
  __builtin_cpu_init();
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

// Code that runs before this is initialised sees zero, which is the baseline.
std::atomic<SimdTarget> currentSimdTarget = std::min(bestSimdTarget(), targetOfEnvironment());

void limitSimdTarget(SimdTarget widest) { currentSimdTarget = std::min(bestSimdTarget(), widest); }

}  // namespace smelt
