// The UASTC encoder. UASTC stores each 4x4 block in 128 bits, which a loader transcodes to the GPU's own format. A
// block holds a mode, two endpoint colours, and for each texel a weight that picks a colour on the line between them.
// Some modes split the block into subsets with a line each, or give one channel a second plane of weights.
//
// The image is cut into strips, which threads encode on their own. In a strip:
//   1. equal blocks are found, so that each is encoded once (common/distinct_blocks.h);
//   2. each block gets its best mode, endpoints and weights (search.cpp, which uses fit.cpp);
//   3. rate-distortion optimisation lets blocks repeat earlier bytes, for zstd to find (common/rdo.cpp);
//   4. each block gets the hints that speed up transcoding to ETC and BC1 (hints.cpp), and is packed (block.cpp).
//
// The format is that of the Khronos Data Format Specification, "Universal ASTC Compressed Texture Images".
#include "texture/uastc/uastc.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <vector>

#include "platform/error.h"
#include "platform/parallel.h"
#include "texture/common/rdo.h"
#include "texture/common/strips.h"
#include "texture/uastc/hints.h"
#include "texture/uastc/search.h"

namespace smelt {
namespace {

using namespace uastc;

/// From this many uses, a block's error counts often enough to pay for the most thorough search.
constexpr uint32_t kCommonBlockUses = 16;

/// Encodes each distinct block of a strip once.
class StripEncoder {
 public:
  StripEncoder(const DistinctBlocks& distinct, Prices& prices, const BlockOptions& options)
      : distinct_(distinct), prices_(prices), options_(options), packed_(distinct.size()) {
    if (options.tradesQuality()) optimiser_.emplace(blocks_, decoded_, options, bitsAfterEndpoints(1));
    blocks_.reserve(optimiser_ ? distinct_.size() : kChunkBlocks);
    decoded_.reserve(blocks_.capacity());
  }

  /// Returns the squared error.
  uint64_t encode(uint8_t* out) {
    for (uint32_t first = 0; first < distinct_.size(); first += kChunkBlocks) {
      encodeChunk(first, std::min<uint32_t>(kChunkBlocks, distinct_.size() - first));
    }
    uint64_t error = 0;
    for (size_t position = 0; position < distinct_.indices().size(); ++position) {
      const uint32_t i = distinct_.indices()[position];
      std::memcpy(out + position * sizeof(PackedBlock), packed_[i].data(), sizeof(PackedBlock));
      error += distinct_.isWhole(position) ? errors_[i] : distinct_.errorInside(position, decode(*unpack(packed_[i])));
    }
    return error;
  }

 private:
  bool isCommon(uint32_t index) const { return prices_.usesOf(index) >= kCommonBlockUses; }
  int levelFor(bool common) const { return common ? std::min(2 * options_.level, 4) : options_.level; }

  void encodeChunk(uint32_t first, uint32_t count) {
    // Only rate-distortion optimisation looks back at earlier chunks.
    if (!optimiser_) {
      blocks_.clear();
      decoded_.clear();
    }
    const auto base = static_cast<uint32_t>(blocks_.size());
    search(first, count);
    borrowings_.assign(count, {});
    for (uint32_t i = 0; optimiser_ && i < count; ++i) {
      borrowings_[i] =
          optimiser_->optimise(first + i, distinct_.firstPosition(first + i), sources_[i], prices_.ofChunk()[i]);
      prices_.spend(first + i, borrowings_[i].error);
    }
    addHints(first, base, count);
    for (uint32_t i = 0; i < count; ++i) {
      const bool copied = borrowings_[i].part == Borrowing::Part::Everything;
      assert(!copied || borrowings_[i].donor < first + i);
      packed_[first + i] = copied ? packed_[borrowings_[i].donor] : pack(blocks_[base + i]);
      errors_.push_back(squaredError(sources_[i], decoded_[base + i]));
    }
  }

  /// Appends each block's own best encoding to `blocks_` and `decoded_`.
  void search(uint32_t first, uint32_t count) {
    sources_.clear();
    prices_.startChunk(first, count);
    std::array<std::vector<uint32_t>, 2> varied;
    for (uint32_t i = 0; i < count; ++i) {
      if (!isSolid(sources_.emplace_back(distinct_.texels(first + i)))) varied[isCommon(first + i)].push_back(i);
    }
    blocks_.resize(blocks_.size() + count);
    const std::span<Block> blocks = std::span(blocks_).last(count);
    for (const bool common : {false, true}) searchModes(sources_, varied[common], levelFor(common), prices_, blocks);
    for (uint32_t i = 0; i < count; ++i) {
      Block& block = blocks[i];
      if (block.mode == kSolidMode) block = solidBlock(sources_[i][0]);
      normalise(block);
      decoded_.push_back(decode(block));
    }
  }

  /// A block's hints are stored just before its endpoints. So a block that borrowed endpoints also takes its donor's
  /// hints where they suit it, which makes zstd's match longer.
  void addHints(uint32_t first, uint32_t base, uint32_t count) {
    std::array<std::vector<uint32_t>, 2> own;
    std::vector<uint32_t> inherited;
    for (uint32_t i = 0; i < count; ++i) {
      if (borrowings_[i].part == Borrowing::Part::Endpoints) inherited.push_back(base + i);
      if (borrowings_[i].part == Borrowing::Part::Nothing && blocks_[base + i].mode != kSolidMode) {
        own[isCommon(first + i)].push_back(base + i);
      }
    }
    for (const bool common : {false, true}) chooseHints(decoded_, own[common], levelFor(common), blocks_);
    for (const uint32_t index : inherited) blocks_[index].hints = blocks_[borrowings_[index - base].donor].hints;
    reviewHints(decoded_, inherited, options_.level,
                std::sqrt(options_.limit ? 2 * options_.limit->maxLoss : options_.rdoLambda) / 2, blocks_);
  }

  const DistinctBlocks& distinct_;
  Prices& prices_;
  BlockOptions options_;
  std::vector<PackedBlock> packed_;
  std::vector<uint32_t> errors_;
  std::vector<Block> blocks_;
  std::vector<TexelBlock> decoded_;
  std::optional<RateOptimiser<Block>> optimiser_;

  // These describe the chunk that is being encoded.
  std::vector<TexelBlock> sources_;
  std::vector<Borrowing> borrowings_;
};

}  // namespace

EncodedBlocks encodeUastc(const Image& image, const BlockOptions& options) {
  const std::vector<float> allowed = options.limit ? allowedErrors(image, *options.limit) : std::vector<float>();
  return encodeInStrips(image, options, allowed, sizeof(PackedBlock),
                        [&](const DistinctBlocks& distinct, Prices& prices, uint8_t* out) {
                          return StripEncoder(distinct, prices, options).encode(out);
                        });
}

Image decodeUastc(ByteView blocks, int width, int height) {
  Image image = Image::blank(width, height);
  const int across = blocksAcross(width);
  parallelFor(blocksAcross(height), [&](size_t y) {
    for (int x = 0; x < across; ++x) {
      PackedBlock packed;
      std::memcpy(packed.data(), &blocks[(y * across + x) * sizeof(packed)], sizeof(packed));
      const std::optional<Block> block = unpack(packed);
      if (!block) throw Error("ktx2.damaged", "a UASTC block has a mode or a partition that does not exist");
      writeBlock(image, x, static_cast<int>(y), decode(*block));
    }
  });
  return image;
}

}  // namespace smelt
