// Finds the steps under a clip. Nothing in a file describes them, but a sole that holds still is on one. Between two of
// its plants, the ground under a foot is taken to go smoothly from the one level to the other.
#include "retarget/steps.h"

#include <regex>

#include <fmt/core.h>

#include "platform/error.h"

namespace smelt::rig {
namespace {

// Leg lengths per second. A slower sole rests on something.
constexpr double kResting = 0.3;
// Of a leg's length: levels that differ by less are one floor.
constexpr double kLeastStep = 0.08;

bool isNamedBy(const std::string& clip, const std::string& pattern) {
  if (pattern == "all" || pattern == "none") return pattern == "all";
  try {
    constexpr size_t kLongestClipName = 256;
    return std::regex_search(clip.substr(0, kLongestClipName), std::regex(pattern, std::regex::icase));
  } catch (const std::regex_error&) {
    throw Error("settings.invalid", fmt::format("\"{}\" is no regular expression", pattern));
  }
}

struct Rest {
  Span span;
  double height;
};

std::vector<Rest> restsOf(const SoleTrack& sole, double still) {
  std::vector<Rest> rests;
  for (size_t f = 0; f < sole.slips.size(); ++f) {
    if (glm::length(sole.slips[f] + (sole.heights[f + 1] - sole.heights[f]) * kUp) > still) continue;
    if (rests.empty() || rests.back().span.last != f) rests.push_back({{f, f}, sole.heights[f]});
    rests.back().height = std::min(rests.back().height, sole.heights[++rests.back().span.last]);
  }
  std::erase_if(rests, [](const Rest& rest) { return rest.span.last - rest.span.first < 2; });
  return rests;
}

std::vector<double> groundThrough(const std::vector<Rest>& rests, const SoleTrack& sole) {
  std::vector<double> ground(sole.heights.size());
  size_t next = 0;
  for (size_t f = 0; f < ground.size(); ++f) {
    while (next < rests.size() && rests[next].span.last < f) ++next;
    if (next == 0 || next == rests.size() || f >= rests[next].span.first) {
      ground[f] = rests.empty() ? sole.heights[f] : rests[std::min(next, rests.size() - 1)].height;
    } else {
      const Rest& before = rests[next - 1];
      ground[f] = glm::mix(rests[next].height, before.height,
                           fade(static_cast<double>(f), static_cast<double>(before.span.last),
                                static_cast<double>(rests[next].span.first)));
    }
    // A clip may start or end in the middle of a step from a level on which no plant is seen.
    ground[f] = std::min(ground[f], sole.heights[f]);
  }
  return ground;
}

}  // namespace

Ground groundOf(const std::string& clip, const GroundNames& names) {
  const bool onPlatforms = isNamedBy(clip, names.platforms);
  return isNamedBy(clip, names.stairs) ? Ground::Stairs : onPlatforms ? Ground::Platforms : Ground::Flat;
}

std::vector<Footing> findFootingsOn(Ground ground, std::vector<SoleTrack> soles, double legLength,
                                    const Timing& timing) {
  std::vector<std::vector<Rest>> rests;
  double lowest = kFar;
  double highest = -kFar;
  for (size_t i = 0; i < soles.size() && ground != Ground::Flat; ++i) {
    for (const Rest& rest : rests.emplace_back(restsOf(soles[i], kResting * legLength / timing.fps))) {
      lowest = std::min(lowest, rest.height);
      highest = std::max(highest, rest.height);
    }
  }
  if (highest - lowest < kLeastStep * legLength) return findFootings(std::move(soles), legLength, timing);
  std::vector<std::vector<double>> grounds;
  for (size_t i = 0; i < soles.size(); ++i) {
    // Between two platforms there is nothing to stand on, so a foot that pauses there is in the air.
    std::erase_if(rests[i], [&](const Rest& rest) {
      return ground == Ground::Platforms &&
             std::min(rest.height - lowest, highest - rest.height) > kLeastStep * legLength;
    });
    grounds.push_back(groundThrough(rests[i], soles[i]));
    std::ranges::transform(soles[i].heights, grounds[i], soles[i].heights.begin(), std::minus());
  }
  std::vector<Footing> footings = findFootings(std::move(soles), legLength, timing);
  for (size_t i = 0; i < footings.size(); ++i) footings[i].ground = std::move(grounds[i]);
  return footings;
}

}  // namespace smelt::rig
