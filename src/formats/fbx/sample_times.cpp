#include "formats/fbx/sample_times.h"

#include <algorithm>
#include <cmath>

namespace smelt::fbx {
namespace {

// A step becomes a ramp of this many seconds.
constexpr double kStepDuration = 1e-4;
// A frame this near a key gives way to it.
constexpr double kSameTime = 2e-5;
// How many samples a sparse take gets from one key to the next.
constexpr double kSparseSamples = 32;

std::vector<double> keyTimes(const Curve& curve, const Sampling& sampling) {
  std::vector<double> times;
  const auto add = [&](double time) {
    if (time > sampling.start && time < sampling.stop) times.push_back(time);
  };
  for (size_t k = 0; k < curve.keys.size(); ++k) {
    const Key& key = curve.keys[k];
    // Late in a long clip a float cannot hold so short a ramp.
    const double ramp = std::max(kStepDuration, (key.time - sampling.start) * 0x1p-22);
    const bool stepsIn = k > 0 && curve.keys[k - 1].segment == Segment::Hold && curve.keys[k - 1].value != key.value;
    const bool stepsOut =
        k + 1 < curve.keys.size() && key.segment == Segment::HoldNext && curve.keys[k + 1].value != key.value;
    if (stepsIn) add(key.time - ramp);
    if (stepsIn || stepsOut || sampling.onKeys || sampling.isSparse()) add(key.time);
    if (stepsOut) add(key.time + ramp);
  }
  return times;
}

}  // namespace

std::vector<double> sampleTimes(std::span<const Curve* const> curves, const Sampling& sampling) {
  std::vector<double> marks;
  std::vector<double> previous;
  for (const Curve* curve : curves) {
    // The curves of one node are mostly keyed together.
    std::vector<double> times = keyTimes(*curve, sampling);
    if (times != previous) marks.insert(marks.end(), times.begin(), times.end());
    previous = std::move(times);
  }
  std::ranges::sort(marks);
  marks.push_back(sampling.stop);

  std::vector<double> times{sampling.start};
  const auto add = [&](double time) {
    if (static_cast<float>(time - sampling.start) > static_cast<float>(times.back() - sampling.start))
      times.push_back(time);
  };
  for (const double mark : marks) {
    const double from = (times.back() + kSameTime - sampling.start) * sampling.rate;
    const double to = (mark - kSameTime - sampling.start) * sampling.rate;
    const double stride = sampling.isSparse() ? std::ceil((to - from) / kSparseSamples) : 1;
    const double first = std::ceil(from);
    const auto count = curves.empty() || to <= first ? 0 : static_cast<size_t>(std::ceil((to - first) / stride));
    for (size_t i = 0; i < count; ++i) add(sampling.start + (first + static_cast<double>(i) * stride) / sampling.rate);
    add(mark);
  }
  return times;
}

}  // namespace smelt::fbx
