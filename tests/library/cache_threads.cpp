// Built under ThreadSanitizer with the cache alone, and so with assemblers of its own.
#include <atomic>
#include <cstdio>
#include <latch>
#include <random>
#include <thread>

#include "smelt/outfit_cache.h"

namespace smelt {
namespace {

constexpr int kThreads = 6;
std::atomic<int> failures = 0;

void expect(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", rule);
  ++failures;
}

const SharedModel kBody = std::make_shared<const Model>();

OutfitRequest requestOf(int64_t revision) { return OutfitBuilder("body", kBody, revision).build(); }
SharedOutfit echo(const OutfitRequest& request) { return std::make_shared<const Outfit>(Outfit{kBody, request, {}}); }

void onThreads(const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < kThreads; ++i) threads.emplace_back(work, i);
}

void equalRequestsBuildOnce() {
  std::latch started(kThreads);
  OutfitCache cache(8, 100, [&](const OutfitRequest& request) {
    started.wait();
    return echo(request);
  });
  std::vector<SharedOutfit> results(kThreads);
  onThreads([&](int i) {
    started.count_down();
    results[i] = cache.get(requestOf(1));
  });
  expect(results == std::vector(kThreads, results[0]), "equal requests share one outfit");
  expect(cache.stats().builds == 1 && cache.stats().hits == kThreads - 1, "equal requests build once");
}

// Each build waits for all the others to begin, so this ends only if they run at once.
void differentRequestsBuildInParallel() {
  std::latch building(kThreads);
  OutfitCache cache(8, 100, [&](const OutfitRequest& request) {
    building.arrive_and_wait();
    return echo(request);
  });
  onThreads([&](int i) { cache.get(requestOf(i)); });
  expect(cache.stats().entries == kThreads, "different requests are all kept");
}

void invalidationReachesABuildUnderWay() {
  OutfitCache cache(8, 100, [&](const OutfitRequest& request) {
    cache.invalidate(*kBody);
    return echo(request);
  });
  expect(cache.get(requestOf(1)) && cache.stats().entries == 0, "a stale build is returned, and not kept");
}

void mixedUseKeepsItsCounts() {
  constexpr int kRounds = 1000;
  OutfitCache cache(3, 100, [](const OutfitRequest& request) {
    if (request.parts()[0].revision == 0) throw Error("test", "fails");
    return echo(request);
  });
  onThreads([&](int seed) {
    std::minstd_rand random(seed + 1);
    for (int round = 0; round < kRounds; ++round) {
      const OutfitRequest request = requestOf(random() % 6);
      try {
        expect(cache.get(request)->request == request, "each gets its own outfit");
      } catch (const Error&) {
        expect(request == requestOf(0), "only the bad request fails");
      }
      if (random() % 20 == 0) cache.invalidate("body");
      if (random() % 50 == 0) cache.clear();
      expect(cache.stats().entries <= 3, "the limit holds");
    }
  });
  expect(cache.stats().hits + cache.stats().misses == uint64_t{kThreads} * kRounds, "each request is counted once");
}

}  // namespace
}  // namespace smelt

int main() {
  smelt::equalRequestsBuildOnce();
  smelt::differentRequestsBuildInParallel();
  smelt::invalidationReachesABuildUnderWay();
  smelt::mixedUseKeepsItsCounts();
  return smelt::failures != 0;
}
