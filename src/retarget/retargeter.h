#pragma once

#include "core/report.h"
#include "retarget/clearance.h"
#include "retarget/footwork.h"
#include "retarget/steps.h"
#include "retarget/transfer.h"
#include "retarget/write_clip.h"

namespace smelt::rig {

struct RetargetOptions {
  double fps = 30;
  bool alignLimbs = true;
  bool hands = false;
  double twist = 0.5;
  RootMotion rootMotion = RootMotion::Auto;
  FootworkOptions footwork;
  KeyTolerance keys;
  GroundNames grounds;
  std::optional<double> headingEnd;  // degrees to the left
  double armSwing = 9;               // degrees; 0 also leaves hands and props in the floor
};

/// What of the place where a clip starts is meant. A capture may start anywhere on its stage.
struct StartKept {
  bool heading = true;
  bool position = true;
};

/// Throws "retarget.non-uniform-scale" if a node above the bone is scaled more along one axis than another:
/// turning the bone would then shear it.
void rejectNonUniformScale(const Rig& rig, NodeId bone);

/// The frames at which a clip is sampled. Throws "retarget.too-long" if so many poses of `nodes` would fill the memory.
Timing timingOf(const Clip& clip, double fps, size_t nodes);

/// Plays the clips of one rig on another.
class Retargeter {
 public:
  /// The rigs and the map must outlive it.
  Retargeter(const Rig& target, const Rig& donor, const BoneMap& map, const RetargetOptions& options);
  Retargeter(const Retargeter&) = delete;

  /// How the rigs were lined up.
  const Metrics& metrics() const { return metrics_; }

  bool isOneSkeleton() const { return !pairing_.twins.empty(); }

  struct Result {
    Clip clip;
    Metrics metrics;
    std::vector<Metrics> legs;
    bool fallsShort = false;  // a standing foot visibly misses its goal
    bool startsAway = false;  // from the origin
    bool startsTurned = false;
    bool wasRecentred = false;
  };

  /// `clip` is one of the donor's. May be called on many threads at once.
  Result run(const Clip& clip, const StartKept& kept = {}) const;

 private:
  Pairing pairing_;
  RetargetOptions options_;
  Metrics metrics_;
  std::optional<Transfer> transfer_;
  std::optional<ArmClearance> clearance_;
};

}  // namespace smelt::rig
