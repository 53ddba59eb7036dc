#include "formats/fbx/curve.h"

#include <algorithm>
#include <cmath>

namespace smelt::fbx {
namespace {

double bezier(double p0, double p1, double p2, double p3, double u) {
  const double v = 1 - u;
  return v * v * v * p0 + 3 * v * u * (v * p1 + u * p2) + u * u * u * p3;
}

// Weighted handles make time a cubic too. It never runs backwards, so bisection finds the parameter.
double parameterAt(double share, double outWeight, double inWeight) {
  constexpr double kThird = 1.0 / 3;
  if (std::abs(outWeight - kThird) < 1e-4 && std::abs(inWeight - kThird) < 1e-4) return share;
  double low = 0;
  double high = 1;
  for (int step = 0; step < 26; ++step) {
    const double middle = (low + high) / 2;
    (bezier(0, outWeight, 1 - inWeight, 1, middle) < share ? low : high) = middle;
  }
  return (low + high) / 2;
}

double interpolate(const std::vector<Key>& keys, double time) {
  const auto next = std::ranges::upper_bound(keys, time, {}, &Key::time);
  if (next == keys.begin()) return next->value;
  const Key& from = next[-1];
  if (next == keys.end() || time == from.time) return from.value;

  const double span = next->time - from.time;
  const double share = (time - from.time) / span;
  switch (from.segment) {
    case Segment::Hold: return from.value;
    case Segment::HoldNext: return next->value;
    case Segment::Linear: return from.value + (next->value - from.value) * share;
    case Segment::Cubic: break;
  }
  return bezier(from.value, from.value + from.out.slope * from.out.weight * span,
                next->value - next->in.slope * next->in.weight * span, next->value,
                parameterAt(share, from.out.weight, next->in.weight));
}

double endSlope(const std::vector<Key>& keys, bool atStart) {
  const Key& from = atStart ? keys[0] : keys[keys.size() - 2];
  const Key& to = (&from)[1];
  if (from.segment == Segment::Cubic) return atStart ? from.out.slope : to.in.slope;
  return from.segment == Segment::Linear && to.time > from.time ? (to.value - from.value) / (to.time - from.time) : 0;
}

}  // namespace

double Curve::at(double time) const {
  using Mode = Extrapolation::Mode;
  const Key& first = keys.front();
  const Key& last = keys.back();
  if (time >= first.time && time <= last.time) return interpolate(keys, time);

  const bool early = time < first.time;
  const Extrapolation& rule = early ? before : after;
  const Key& edge = early ? first : last;
  const double period = last.time - first.time;
  if (rule.mode == Mode::Constant || period <= 0) return edge.value;
  if (rule.mode == Mode::KeepSlope) return edge.value + endSlope(keys, early) * (time - edge.time);

  double distance = std::abs(time - edge.time) / period;
  if (rule.cycles >= 0) distance = std::min(distance, static_cast<double>(rule.cycles));
  // A time on the seam of two cycles belongs to the outer one, unless the curve has stopped there.
  const bool stopped = distance == static_cast<double>(rule.cycles);
  const double cycle = stopped ? distance : std::floor(distance + 1e-9) + 1;
  double phase = std::clamp(distance - (cycle - 1), 0.0, 1.0);
  if (early != (rule.mode == Mode::Mirror && std::fmod(cycle, 2) == 1)) phase = 1 - phase;

  const double value = interpolate(keys, first.time + phase * period);
  return rule.mode == Mode::RepeatWithOffset ? value + (early ? -cycle : cycle) * (last.value - first.value) : value;
}

bool Curve::isConstant() const {
  for (size_t i = 1; i < keys.size(); ++i) {
    const Key& from = keys[i - 1];
    if (keys[i].value != from.value) return false;
    if (from.segment == Segment::Cubic && (from.out.slope != 0 || keys[i].in.slope != 0)) return false;
  }
  return true;
}

}  // namespace smelt::fbx
