#pragma once

#include <cstdint>
#include <vector>

#include "texture/block_options.h"
#include "texture/common/reuse.h"

namespace smelt::blockwise {

/// What a block took from an earlier one, so that zstd finds a match.
struct Borrowing {
  enum class Part : uint8_t { Nothing, Endpoints, Everything };

  Part part = Part::Nothing;
  uint32_t donor = 0;
  float error = 0;  // of the block as it now is, by the measure of the options
};

/// Rate-distortion optimisation: goes through a strip's blocks in order, and lets each repeat an earlier block, or its
/// mode and endpoints, where the bits saved are worth the error added.
/// A format supplies `traitsOf(block)`.
template <class Block>
class RateOptimiser {
 public:
  /// The two vectors hold the strip's distinct blocks, of which those before the current one are final. A higher
  /// `level` of the encoder keeps more donors, and measures more of them exactly. No mode has fewer
  /// `bitsAfterEndpoints` than `leastWeightBits`.
  RateOptimiser(std::vector<Block>& blocks, std::vector<TexelBlock>& decoded, const BlockOptions& options,
                float leastWeightBits);

  /// May replace block `index`. Equal blocks share an index, and `position` is where the first of them stands in the
  /// strip. `price` is the squared error that one bit is worth. A whole copy changes only `decoded`: the caller must
  /// repeat the donor's packed bytes.
  Borrowing optimise(uint32_t index, uint32_t position, const TexelBlock& source, float price);

 private:
  struct Offer {
    float cost = 0;
    Borrowing borrowing;
    Block block;  // if it borrows endpoints
    DonorPool* pool = nullptr;
    size_t slot = 0;
    TexelBlock decoded;  // of `block`
  };

  struct Target {
    const TexelBlock& texels;
    BlockSummary summary;
    DonorQuery query;
  };

  void offerCopies(const Target& target, Offer& best);
  void offerEndpoints(const Target& target, DonorPool& pool, Shortlist shortlist, Offer& best);
  DonorPool* endpointPoolOf(const Block& block);
  void remember(uint32_t index, uint32_t position, bool withEndpoints);

  std::vector<Block>& blocks_;
  std::vector<TexelBlock>& decoded_;
  ErrorMeasure measure_;
  const ErrorSpace& space_;
  float leastWeightBits_;
  int finalists_;
  DonorPool wholeBlocks_;
  std::array<DonorPool, 2> lines_;    // opaque, and with alpha
  std::vector<DonorPool> twoPlanes_;  // by second plane, first opaque and then with alpha
};

}  // namespace smelt::blockwise
