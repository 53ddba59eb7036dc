#include "formats/fbx/tangents.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace smelt::fbx {
namespace {

// The straight line from a key to one neighbour.
struct Chord {
  double duration = 0;
  double rise = 0;

  double slope() const { return rise / duration; }
};

struct Neighbours {
  std::optional<Chord> before;
  std::optional<Chord> after;
};

std::optional<Chord> chord(const Key& from, const Key& to) {
  if (to.time <= from.time) return std::nullopt;
  return Chord{to.time - from.time, static_cast<double>(to.value) - from.value};
}

// Past 500 percent, MotionBuilder's bias also steepens the slope by an amount of its own, even on a flat curve.
double excessBias(double percent) {
  const double excess = std::max(0.0, std::abs(percent) - 500) / 100;
  return std::copysign(40 * excess * excess, percent);
}

double autoSlope(const Key& key, const Neighbours& around, const TangentRule& rule, double biasPercent) {
  const auto isLevel = [](const std::optional<Chord>& side) { return side && side->rise == 0; };
  if (rule.flatBesideEqual && (isLevel(around.before) || isLevel(around.after))) return 0;
  if (!around.before || !around.after) {
    const std::optional<Chord>& only = around.before ? around.before : around.after;
    if (!only || rule.noOvershoot) return 0;
    return only->slope() + (rule.ignoresSpacing ? 0 : excessBias(biasPercent));
  }

  const Chord& before = *around.before;
  const Chord& after = *around.after;
  const double duration = before.duration + after.duration;
  double slope = (before.rise + after.rise) / duration;
  if (!rule.ignoresSpacing) {
    // Half that line's slope and half the parabola's through the three keys, which is the mean of the chords.
    slope = (before.slope() + after.slope()) / 2;
    slope += std::abs(biasPercent) / 100 * ((biasPercent > 0 ? after : before).slope() - slope);
    slope += excessBias(biasPercent);
  }
  if (!rule.noOvershoot) return slope;
  const double direction = slope < 0 ? -1 : 1;
  const double steepest =
      std::min(direction * before.slope() / key.in.weight, direction * after.slope() / key.out.weight);
  return direction * std::clamp(steepest, 0.0, std::abs(slope));
}

// Kochanek and Bartels' spline. An end key has one chord, which then counts double.
double tcbSlope(const Neighbours& around, const TangentRule& rule, double continuity) {
  const double before = around.before ? around.before->slope() * (1 + rule.bias) * (1 + continuity) : 0;
  const double after = around.after ? around.after->slope() * (1 - rule.bias) * (1 - continuity) : 0;
  return (1 - rule.tension) * (before + after) / (around.before && around.after ? 2 : 1);
}

}  // namespace

void deriveSlopes(std::span<Key> keys, std::span<const TangentRule> rules) {
  for (size_t i = 0; i < keys.size(); ++i) {
    const TangentRule& rule = rules[i];
    if (rule.kind == TangentRule::Kind::Given) continue;
    Key& key = keys[i];
    const Neighbours around{i > 0 ? chord(keys[i - 1], key) : std::nullopt,
                            i + 1 < keys.size() ? chord(key, keys[i + 1]) : std::nullopt};
    const bool tcb = rule.kind == TangentRule::Kind::Tcb;
    key.in.slope =
        static_cast<float>(tcb ? tcbSlope(around, rule, -rule.continuity) : autoSlope(key, around, rule, rule.inBias));
    key.out.slope =
        static_cast<float>(tcb ? tcbSlope(around, rule, rule.continuity) : autoSlope(key, around, rule, rule.outBias));
  }
}

}  // namespace smelt::fbx
