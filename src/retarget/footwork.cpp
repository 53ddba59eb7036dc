// Puts a retargeted body on its feet. The motion arrives with the donor's rotations, and leaves with these corrections:
//
// 1. The trunk travels as the donor's does, scaled by the ratio of their legs, and is lifted where it would go through
//    the floor.
// 2. Each foot gets a goal for each frame, whose sole is as high as the donor's and does not slide (plant.cpp).
// 3. Where a standing leg cannot reach its goal, the body sinks. If it would sink far, the strides get shorter instead.
// 4. The legs bend onto their goals (limb_ik.cpp), and jerks that the donor does not have are smoothed (soften.cpp).
//
// A girdle is a pair of legs with the part of the trunk that they carry. A biped has one, and a quadruped two.
#include "retarget/footwork.h"

#include "retarget/limb_ik.h"
#include "retarget/soften.h"

namespace smelt::rig {
namespace {

// Of its length: how straight IK may make a leg of two bones, and one of more. The last of the way moves a knee
// so fast that it snaps.
constexpr double kStraightest = 0.99;
constexpr double kStraightestZigzag = 0.96;
// Of a leg's length: rather than let the body sink farther than this to reach the ground, strides get shorter, but
// by no more than a quarter.
constexpr double kMaxDrop = 0.07;
constexpr double kStrides[] = {1, 0.95, 0.9, 0.85, 0.8, 0.75};
// Of a leg's length: a goal this near is met.
constexpr double kMet = 2e-5;
// Of a leg's length: a sole may be this far in the ground for a moment, rather than snap the knee.
constexpr double kUnseenDip = 0.03;
// Of the leg's bones: how far from the ankle a sole may reach and still roll in full. A person's reaches a quarter.
constexpr double kLargeFoot = 0.45;
// The sine of the steepest pitch to which an animal's trunk is forced.
constexpr double kSteepest = 0.95;
// Of a leg's length: a goal farther to the side is not worth laying the body on the ground for.
constexpr double kFlattestLeg = 0.95;

// Of a leg's length: the farthest apart that the feet of long legs look natural while both are down, and while one is.
constexpr double kWalkingStep = 0.7;
constexpr double kRunningStep = 1;
// The least share of a stubby donor's swing of the legs that is kept.
constexpr double kLeastGait = 0.55;
// Of a leg's length: the most that a long step lowers the hips.
constexpr double kStepDip = 0.2;
// Legs that are a smaller share of their body than this, of the share that the target's are, belong to a stubby donor.
constexpr double kStubby = 0.75;
// Steps keep their size for legs within this factor of the donor's. Others could not climb them, or are in another
// unit.
constexpr double kSameSteps = 2;

using Curve = std::vector<double>;
using Path = std::vector<Vec>;

class Solver {
 public:
  Solver(const Pairing& pairing, const Motion& donor, std::span<const Footing> footings, const Timing& timing,
         const FootworkOptions& options, Motion& motion)
      : target_(pairing.target),
        donor_(pairing.donor),
        ratio_(pairing.ratio()),
        played_(donor),
        footings_(footings),
        timing_(timing),
        options_(options),
        motion_(motion),
        onSteps_(!footings.empty() && !footings[0].ground.empty()),
        rise_(options.stride.value_or(onSteps_ && std::max(ratio_, 1 / ratio_) < kSameSteps ? 1 : ratio_)),
        stride_(rise_),
        lifts_(target_.girdles.size(), Curve(motion.size())) {
    for (const Leg& leg : target_.body.legs) {
      keepsAngles_.push_back(target_.girdles.size() == 1 && foldAlike(pairing, legs_.size()));
      legs_.push_back(hingedLeg(target_, leg.joints));
    }
  }

  Footwork solve() {
    if (options_.reach && !options_.stride && !onSteps_) shortenStubbySteps();
    if (options_.reach && legs_.size() == kSides && !onSteps_) calmLargeFeet();
    placeTrunks();
    keepTrunkAboveGround();
    if (!options_.reach || legs_.empty()) return {stride_, Curve(motion_.size()), rise_, Curve(legs_.size())};

    followSoles(motion_);
    std::vector<Curve> drops;
    for (const double share : kStrides) {
      stride_ = std::min(share, pace_) * rise_;
      placeTrunks();
      drops = dropsToReach();
      const auto isSlight = [&](const Curve& drop) { return std::ranges::max(drop) < kMaxDrop * target_.legLength(); };
      if (options_.stride || onSteps_ || std::ranges::all_of(drops, isSlight)) break;
    }
    for (size_t girdle = 0; girdle < drops.size(); ++girdle)
      std::ranges::transform(lifts_[girdle], drops[girdle], lifts_[girdle].begin(), std::minus());
    placeTrunks();
    // The shin carries some of a sole's skin, so bending the leg moves the sole a little. Once more settles it.
    Motion draft = motion_;
    bendLegs(draft);
    followSoles(draft);
    const Curve outOfReach = bendLegs(motion_);
    for (size_t i = 0; i < legs_.size(); ++i) {
      softenLeg(target_.rig, legs_[i].joints, jerksOf(played_, donor_.body.legs[i].joints, timing_), footings_[i],
                timing_, motion_);
    }
    if (!onSteps_) liftOutOfGround();
    return {stride_, drops[0], rise_, outOfReach};
  }

 private:
  // The share of the steps in `motion` that is no lunge.
  double naturalShareOf(const Stance& stance, const Motion& motion) const {
    double longest = 1;
    for (size_t f = 0; f < motion.size(); ++f) {
      const Vec step = motion[f][stance.body.legs[0].foot()].position - motion[f][stance.body.legs[1].foot()].position;
      const auto [less, more] = std::minmax(footings_[0].support[f], footings_[1].support[f]);
      longest = std::max(
          longest, glm::length(level(step)) / stance.legLength() * std::max(less / kWalkingStep, more / kRunningStep));
    }
    return 1 / longest;
  }

  // Short legs under a large body swing wide and lift high. On long legs the same angles are lunges.
  void shortenStubbySteps() {
    if (legs_.size() != kSides || ratio_ * kStubby * donor_.rig.size < target_.rig.size) return;
    gait_ = std::max(naturalShareOf(target_, motion_), kLeastGait);
    pace_ = std::max(naturalShareOf(donor_, played_), kStrides[std::size(kStrides) - 1]);
  }

  // The length of a foot's sole from its ankle, in lengths of the leg's bones.
  static double footSizeOf(const Stance& stance, size_t i) {
    const Leg& leg = stance.body.legs[i];
    double longest = 0;
    for (const Vec& point : stance.soles[i].placed(stance.reference))
      longest = std::max(longest, glm::length(level(point - stance.reference[leg.foot()].position)));
    return longest / arcLengths(stance.reference, leg.joints).back();
  }

  // A foot as long as its leg cannot roll from heel to toe as a person's does: the ankle would rise to the hip, and the
  // knee fold shut. Near the ground it tilts less, so that the heel rises no more than the leg can take.
  void calmLargeFeet() {
    for (size_t i = 0; i < kSides; ++i) {
      const double share = std::max(kLargeFoot, footSizeOf(donor_, i)) / footSizeOf(target_, i);
      const Leg& leg = target_.body.legs[i];
      for (size_t f = 0; f < motion_.size() && share < 1; ++f) {
        RigPose& pose = motion_[f];
        const Vec up = turnBetween(target_.reference[leg.foot()], pose[leg.foot()]) * kUp;
        const double stands = fade(degreesBetween(pose[leg.hip()].position - pose[leg.foot()].position, kUp), 55, 80) *
                              fade(degreesBetween(up, kUp), 100, 150);
        target_.rig.turn(pose, leg.foot(),
                         glm::slerp(kNoTurn, swing(up, kUp), (1 - share) * stands * footings_[i].nearness[f]));
      }
    }
  }

  double heightOf(size_t girdle, size_t f) const {
    const double own = target_.pivot(target_.reference, girdle).y;
    const double other = donor_.pivot(donor_.reference, girdle).y;
    const double scale = target_.girdles.size() > 1 && other > 0 ? own / other : ratio_;
    double ground = 0;
    for (const Footing& footing : footings_) ground += footing.groundAt(f) / static_cast<double>(footings_.size());
    double height = donor_.pivot(played_[f], girdle).y - other - ground;
    // A body sinks between its feet with the square of the step. A crouch or a fall goes deeper than that, and stays.
    height -= (1 - gait_ * gait_) * std::clamp(height, -kStepDip * donor_.legLength(), 0.0);
    return own + scale * height + rise_ * ground + lifts_[girdle][f];
  }

  void placeTrunks() {
    for (size_t f = 0; f < motion_.size(); ++f) {
      if (target_.girdles.size() > 1 && donor_.girdles.size() > 1) pitchTrunk(f);
      const Vec travel = stride_ * (donor_.pivot(played_[f]) - donor_.pivot(donor_.reference));
      const Vec wanted = level(target_.pivot(target_.reference) + travel) + heightOf(0, f) * kUp;
      target_.rig.carry(motion_[f], target_.top, {wanted - target_.pivot(motion_[f])});
    }
  }

  // Points an animal's trunk as the donor's points, and pitches it until each end is as high as its own legs make it.
  // That holds a sitting animal's chest up where a short spine cannot curl. The neck and the feet keep their bearing.
  void pitchTrunk(size_t f) {
    const auto trunkOf = [](const Stance& stance, const RigPose& pose) {
      return stance.pivot(pose, 1) - stance.pivot(pose);
    };
    RigPose& pose = motion_[f];
    const Vec now = trunkOf(target_, pose);
    const Quat hips = turnBetween(donor_.reference[donor_.body.hips], played_[f][donor_.body.hips]);
    Vec wanted = unit(swing(hips * trunkOf(donor_, donor_.reference), trunkOf(donor_, played_[f])) * hips *
                      trunkOf(target_, target_.reference));
    double lowestPaw = donor_.legLength();
    for (const size_t leg : target_.girdles[1]) lowestPaw = std::min(lowestPaw, footings_[leg].sole.heights[f]);
    const double steepest = std::max(kSteepest, std::abs(wanted.y));
    const double rise =
        std::clamp((heightOf(1, f) - heightOf(0, f)) / std::max(glm::length(now), 1e-12), -steepest, steepest);
    const double sine = glm::mix(wanted.y, rise, fade(lowestPaw / donor_.legLength(), 0.5, 1));
    wanted = unit(level(wanted)) * std::sqrt(std::max(0.0, 1 - sine * sine)) + sine * kUp;

    const Quat turn = swing(now, wanted);
    const Body& body = target_.body;
    target_.rig.turn(pose, target_.top, turn);
    for (const Leg& leg : body.legs) target_.rig.turn(pose, leg.hip(), glm::conjugate(turn));
    if (body.head) target_.rig.turn(pose, body.neck.empty() ? body.head : body.neck[0], glm::conjugate(turn));
  }

  // In a roll or a fall, a larger head or back than the donor's would go through the floor.
  void keepTrunkAboveGround() {
    if (target_.trunk.empty() || legs_.empty() || onSteps_) return;
    Curve needed(motion_.size());
    for (size_t f = 0; f < needed.size(); ++f) {
      const double other = donor_.trunk.empty() ? donor_.pivot(played_[f]).y : donor_.trunk.lowest(played_[f]);
      needed[f] = std::max(0.0, std::min(0.0, ratio_ * other) - target_.trunk.lowest(motion_[f])) +
                  options_.bodyClearance * fade(other / donor_.legLength(), 0.05, 0.3);
    }
    lifts_.assign(lifts_.size(), envelopeOf(needed, timing_));
    placeTrunks();
  }

  // Each sole as seen from its ankle, so that it holds wherever the ankle goes.
  void followSoles(const Motion& motion) {
    soles_.clear();
    for (size_t i = 0; i < legs_.size(); ++i) {
      SoleTrack& sole = soles_.emplace_back(trackSole(target_.soles[i], motion, target_.legLength()));
      const auto ankle = [&](size_t f) { return motion[f][legs_[i].joints.back()].position; };
      for (size_t f = 0; f < motion.size(); ++f) sole.heights[f] -= ankle(f).y;
      for (size_t f = 0; f + 1 < motion.size(); ++f) sole.slips[f] -= level(ankle(f + 1) - ankle(f));
    }
  }

  // Where the donor's angles put the foot of a leg like its own. Any other keeps the target's stance, swung and drawn
  // in as the donor's leg is from its stance.
  Path freeGoals(size_t i) const {
    const Leg& own = target_.body.legs[i];
    const Leg& other = donor_.body.legs[i];
    const auto lineOf = [](const RigPose& pose, const Leg& leg) {
      return pose[leg.foot()].position - pose[leg.hip()].position;
    };
    const Vec donorStance = lineOf(donor_.reference, other);
    const Vec widening = options_.donorStance * (ratio_ * donorStance.x - lineOf(target_.reference, own).x) * kLeft;
    const Vec stance = lineOf(target_.reference, own) + widening;
    Path goals;
    for (size_t f = 0; f < motion_.size(); ++f) {
      const Quat hips = turnBetween(donor_.reference[donor_.body.hips], played_[f][donor_.body.hips]);
      const Vec line = lineOf(played_[f], other);
      const double extension = glm::length(line) / std::max(glm::length(donorStance), 1e-12);
      const Vec scaled = motion_[f][own.hip()].position + swing(hips * donorStance, line) * hips * stance * extension;
      goals.push_back(keepsAngles_[i] ? motion_[f][own.foot()].position + hips * widening : scaled);
      const Vec under = motion_[f][own.hip()].position + hips * stance;
      goals.back() -= (1 - gait_) * level(goals.back() - under) * footings_[i].nearness[f];
    }
    return goals;
  }

  // Near the ground it is the sole that must follow the donor's, whatever the shape of the foot above it.
  Path goalsOf(size_t i) const {
    Path goals = freeGoals(i);
    const Footing& footing = footings_[i];
    for (size_t f = 0; f < goals.size(); ++f) {
      // A dip below the ground is scaled by body size if that is less, or a short-legged donor's would be magnified.
      const double dip = std::min(ratio_, target_.rig.size / donor_.rig.size);
      const double wanted = footing.sole.heights[f] * (footing.sole.heights[f] < 0 ? dip : ratio_ * gait_);
      const double ground = rise_ * footing.groundAt(f);
      const double height = glm::mix(goals[f].y + soles_[i].heights[f] - ground, wanted, footing.nearness[f]);
      goals[f].y = ground + std::max(height, std::min(wanted, 0.0)) - soles_[i].heights[f];
    }
    if (!options_.plant) return goals;
    Path lacking;
    for (size_t f = 0; f + 1 < goals.size(); ++f)
      lacking.push_back(stride_ * footing.sole.slips[f] - soles_[i].slips[f] - level(goals[f + 1] - goals[f]));
    std::ranges::transform(goals, plantFoot(footing, lacking, timing_), goals.begin(), std::plus());
    return goals;
  }

  double reachOf(size_t i, const RigPose& pose) const {
    const Chain& joints = legs_[i].joints;
    return std::max(glm::distance(pose[joints.front()].position, pose[joints.back()].position),
                    (joints.size() > 3 ? kStraightestZigzag : kStraightest) * lengthOf(legs_[i], pose));
  }

  std::vector<Curve> dropsToReach() const {
    std::vector<Curve> drops;
    for (const std::vector<size_t>& girdle : target_.girdles) {
      Curve needed(motion_.size());
      for (const size_t i : girdle) {
        const Path goals = goalsOf(i);
        for (size_t f = 0; f < goals.size(); ++f) {
          const Vec line = goals[f] - motion_[f][legs_[i].joints[0]].position;
          const double length = reachOf(i, motion_[f]);
          const double sideways = std::min(glm::length(level(line)), kFlattestLeg * length);
          needed[f] = std::max(needed[f],
                               footings_[i].support[f] * (-line.y - std::sqrt(length * length - sideways * sideways)));
        }
      }
      drops.push_back(envelopeOf(needed, timing_));
    }
    return drops;
  }

  Curve bendLegs(Motion& motion) const {
    Curve outOfReach(legs_.size());
    for (size_t i = 0; i < legs_.size(); ++i) {
      const Path goals = goalsOf(i);
      const Chain& joints = legs_[i].joints;
      const auto miss = [&](size_t f) { return glm::distance(goals[f], motion[f][joints.back()].position); };
      bool met = true;
      for (size_t f = 0; f < goals.size(); ++f) met = met && miss(f) < kMet * target_.legLength();
      for (size_t f = 0; f < goals.size() && !met; ++f) {
        const Vec hip = motion[f][joints[0]].position;
        const double distance = std::min(glm::distance(goals[f], hip), reachOf(i, motion[f]));
        reach(target_.rig, legs_[i], hip + distance * unit(goals[f] - hip), motion[f]);
        if (footings_[i].support[f] == 1) outOfReach[i] = std::max(outOfReach[i], miss(f));
      }
    }
    return outOfReach;
  }

  // Smoothing the knee of a short leg can swing a large foot into the ground. Bending it again would bring the snap
  // back, so the body rises.
  void liftOutOfGround() {
    Curve depths(motion_.size());
    for (size_t i = 0; i < legs_.size(); ++i) {
      for (size_t f = 0; f < motion_.size(); ++f) {
        const double floor = ratio_ * std::min(footings_[i].sole.heights[f], 0.0);
        depths[f] = std::max(depths[f], floor - kUnseenDip * target_.legLength() - target_.soles[i].lowest(motion_[f]));
      }
    }
    depths = envelopeOf(depths, timing_);
    for (size_t f = 0; f < motion_.size(); ++f) target_.rig.carry(motion_[f], target_.top, {depths[f] * kUp});
  }

  const Stance& target_;
  const Stance& donor_;
  double ratio_;
  const Motion& played_;
  std::span<const Footing> footings_;
  const Timing& timing_;
  const FootworkOptions& options_;
  Motion& motion_;
  bool onSteps_;
  double rise_;
  double stride_;
  double gait_ = 1;           // the share of the swing of the legs that is kept
  double pace_ = 1;           // and of the travel
  std::vector<Curve> lifts_;  // by girdle
  std::vector<HingedLimb> legs_;
  std::vector<bool> keepsAngles_;  // by leg
  std::vector<SoleTrack> soles_;
};

}  // namespace

Footwork solveFootwork(const Pairing& pairing, const Motion& donor, std::span<const Footing> footings,
                       const Timing& timing, const FootworkOptions& options, Motion& motion) {
  return Solver(pairing, donor, footings, timing, options, motion).solve();
}

}  // namespace smelt::rig
