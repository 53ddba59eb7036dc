#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "texture/common/line_block.h"

/// The vector searches behind rate-distortion optimisation. Here lanes hold earlier blocks, or the texels of one.
namespace smelt::blockwise {

/// A summary of a block. The numbers have so few bits that sums of their products are exact on every CPU.
using Features = std::array<float, 8>;

/// The latest blocks that later ones may borrow from.
class DonorPool {
 public:
  static constexpr size_t kGroupSize = 16;
  static constexpr size_t kMaxDonors = 2048;

  enum Column : uint8_t { kLastSeen = 8, kHalfLength, kFixedError, kColumnCount };
  struct alignas(64) Group {
    std::array<std::array<float, kGroupSize>, kColumnCount> columns;  // the features come first
  };

  explicit DonorPool(size_t capacity) : capacity_(capacity) {}

  void add(uint32_t block, uint32_t position, const Features& features, float halfLength = 0, float fixedError = 0);
  /// Notes that the donor's bytes appear again at `position`, which makes them cheaper to refer to.
  void touch(size_t slot, uint32_t position) { cell(slot, kLastSeen) = static_cast<float>(position); }

  const std::vector<Group>& groups() const { return groups_; }
  size_t size() const { return blocks_.size(); }
  uint32_t blockAt(size_t slot) const { return blocks_[slot]; }
  float squaredDistance(size_t slot, const Features& features) const;
  uint32_t lastSeen(size_t slot) const {
    return static_cast<uint32_t>(groups_[slot / kGroupSize].columns[kLastSeen][slot % kGroupSize]);
  }

 private:
  float& cell(size_t slot, size_t column) { return groups_[slot / kGroupSize].columns[column][slot % kGroupSize]; }

  size_t capacity_;
  size_t added_ = 0;
  std::vector<Group> groups_;
  std::vector<uint32_t> blocks_;
};

/// The cheapest donor of each sixteenth of a pool, as the bits of its estimated cost with its slot in the lowest.
using Shortlist = std::array<int32_t, DonorPool::kGroupSize>;

struct DonorQuery {
  float position;
  float price;  // of a bit; a reference costs one more for each doubling of its distance
};

/// Cost is the squared distance between features.
Shortlist findNearFeatures(const DonorPool& pool, const DonorQuery& query, const Features& features);

/// Removes and returns the slot of the cheapest donor, unless its estimated cost is above `limit`.
std::optional<size_t> takeCheapest(Shortlist& shortlist, const DonorPool& pool, float limit);

/// A block as a line in RGBA, in quarters of a level.
struct BlockLine {
  std::array<float, 4> mean;
  std::array<float, 4> deviation;   // the principal axis, as long as the standard deviation along it
  std::array<float, 4> firstTexel;  // whose weight has no top bit
};

constexpr float kDirectionScale = 4096;

/// For donors whose features are the centre of their endpoints, in quarters, and their unit direction, in steps of 1 /
/// kDirectionScale. Cost is the error that keeping those endpoints adds to the block's distance from its own line.
Shortlist findNearLines(const DonorPool& pool, const DonorQuery& query, const BlockLine& line);

/// A block's texels by channel.
struct alignas(64) PlanarBlock {
  std::array<std::array<float, kBlockTexels>, 4> channels;
};

/// Three axes through RGB, along which squared differences add up to the error. Alpha stays as it is.
struct ErrorSpace {
  std::array<std::array<float, 3>, 3> axes;
  std::array<float, 3> brightness;  // the axes' shares of it, as a unit vector
  float meanGain;                   // how much more a block's mean along the first axis counts than its texels do

  std::array<float, 4> placeOf(uint32_t texel) const {
    std::array<float, 4> place{0, 0, 0, static_cast<float>(channelOf(texel, 3))};
    for (int i = 0; i < 9; ++i) place[i / 3] += axes[i / 3][i % 3] * static_cast<float>(channelOf(texel, i % 3));
    return place;
  }
};

inline constexpr ErrorSpace kPlainSpace{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {0.577F, 0.577F, 0.577F}, 1};
/// Close to the measure for colour in visibility.cpp: brightness, red less green, and blue less brightness.
inline constexpr ErrorSpace kEyeSpace{
    {{{0.433F, 1.083F, 0.217F}, {0.7F, -0.7F, 0}, {-0.175F, -0.437F, 0.612F}}}, {1, 0, 0}, 1.76F};

struct BlockSummary {
  PlanarBlock planar;  // in the error's space, rounded to whole numbers
  /// The mean of each channel, and the slope and curvature of its brightness along x and y. Those are orthogonal
  /// patterns, scaled so that the squared distance between two blocks' is about the part of their squared error that
  /// the patterns explain.
  Features features;
};

BlockSummary summarise(const TexelBlock& texels, const ErrorSpace& space);

BlockLine lineOf(const PlanarBlock& block);

/// Gives a block of one subset the best weights for its endpoints as they stand, and returns it decoded.
TexelBlock refitWeights(const TexelBlock& source, const ErrorSpace& space, const ModeTraits& mode, LineBlock& block);

}  // namespace smelt::blockwise
