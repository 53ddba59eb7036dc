// The BC7, BC5, BC4 and BC1 encoders. They take the same steps as the UASTC encoder (uastc/uastc.cpp), and share with
// it the strips, the estimates of a block's shape, the fitting of lines and rate-distortion optimisation. BC5 is two
// blocks of BC4 side by side, so each of its channels is encoded as an image of its own.
#include "texture/bc/bc.h"

#include <algorithm>
#include <cassert>
#include <vector>

#include "platform/large_bytes.h"
#include "platform/parallel.h"
#include "texture/bc/search.h"
#include "texture/common/rdo.h"
#include "texture/common/strips.h"

namespace smelt::bc {
namespace {

/// From this many uses, a block's error counts often enough to pay for a more thorough search.
constexpr uint32_t kOftenUsed = 4;

class BcStripEncoder {
 public:
  BcStripEncoder(const DistinctBlocks& distinct, Prices& prices, BcFormat format, const BlockOptions& options)
      : distinct_(distinct), prices_(prices), format_(format), level_(options.level) {
    // Only BC7 has endpoints to lend, so for the others no borrowing is cheap enough to look for.
    if (options.tradesQuality())
      optimiser_.emplace(blocks_, decoded_, options, format == BcFormat::Bc7 ? kTraits[6].bitsAfterEndpoints : 128);
    packed_.reserve(distinct.size());
    errors_.reserve(distinct.size());
  }

  /// Returns the squared error.
  uint64_t encode(uint8_t* out) {
    for (uint32_t first = 0; first < distinct_.size(); first += kChunkBlocks)
      encodeChunk(first, std::min<uint32_t>(kChunkBlocks, distinct_.size() - first));
    const size_t size = blockBytesOf(format_);
    uint64_t error = 0;
    for (size_t position = 0; position < distinct_.indices().size(); ++position, out += size) {
      const uint32_t i = distinct_.indices()[position];
      std::memcpy(out, packed_[i].data(), sizeof(uint64_t));
      if (size > sizeof(uint64_t)) std::memcpy(out + sizeof(uint64_t), &packed_[i][1], sizeof(uint64_t));
      error += distinct_.isWhole(position)
                   ? errors_[i]
                   : distinct_.errorInside(position,
                                           readBlock(decodeBc(format_, {out, size}, kBlockSide, kBlockSide), 0, 0));
    }
    return error;
  }

 private:
  void encodeChunk(uint32_t first, uint32_t count) {
    search(first, count);
    for (uint32_t i = 0; i < count; ++i) {
      Block& block = choices_[i].block;
      normalise(block);
      if (!optimiser_) {
        packed_.push_back(pack(block));
        errors_.push_back(static_cast<uint32_t>(choices_[i].error));
        continue;
      }
      decoded_.push_back(decode(blocks_.emplace_back(block)));
      const Borrowing borrowing =
          optimiser_->optimise(first + i, distinct_.firstPosition(first + i), sources_[i], prices_.ofChunk()[i]);
      prices_.spend(first + i, borrowing.error);
      packed_.push_back(borrowing.part == Borrowing::Part::Everything ? packed_[borrowing.donor]
                                                                      : pack(blocks_.back()));
      errors_.push_back(squaredError(sources_[i], decoded_.back()));
    }
  }

  void search(uint32_t first, uint32_t count) {
    const int solidMode = format_ == BcFormat::Bc7 ? kSolidMode5 : format_ == BcFormat::Bc4 ? kBc4 : kBc1;
    sources_.clear();
    prices_.startChunk(first, count);
    choices_.assign(count, {});
    std::array<std::vector<uint32_t>, 2> varied;
    for (uint32_t i = 0; i < count; ++i) {
      const TexelBlock& source = sources_.emplace_back(distinct_.texels(first + i));
      if (isSolid(source)) {
        choices_[i].block = solidBlock(solidMode, source[0]);
        choices_[i].error = static_cast<float>(squaredError(source, decode(choices_[i].block)));
      } else {
        varied[prices_.usesOf(first + i) >= kOftenUsed].push_back(i);
      }
    }
    for (const bool common : {false, true})
      searchModes(format_, sources_, varied[common], common ? std::min(level_ + 2, 4) : level_, prices_, choices_);
  }

  const DistinctBlocks& distinct_;
  Prices& prices_;
  BcFormat format_;
  int level_;
  std::vector<PackedBlock> packed_;
  std::vector<uint32_t> errors_;
  std::vector<Block> blocks_;  // these two only for the optimiser
  std::vector<TexelBlock> decoded_;
  std::optional<RateOptimiser<Block>> optimiser_;

  // These describe the chunk that is being encoded.
  std::vector<TexelBlock> sources_;
  std::vector<Choice> choices_;
};

EncodedBlocks encodeWhole(const Image& image, BcFormat format, const BlockOptions& options,
                          std::span<const float> allowed) {
  return encodeInStrips(image, options, allowed, blockBytesOf(format),
                        [&](const DistinctBlocks& distinct, Prices& prices, uint8_t* out) {
                          return BcStripEncoder(distinct, prices, format, options).encode(out);
                        });
}

/// The channel is encoded as grey, whose error is three times its own.
EncodedBlocks encodeChannel(const Image& image, int channel, BlockOptions options, std::span<const float> allowed) {
  Image grey{image.width, image.height, largeBytes(image.pixels.size())};
  parallelFor(image.height, [&](size_t y) {
    for (size_t at = y * image.rowBytes(); at < (y + 1) * image.rowBytes(); at += Image::kPixelBytes) {
      const uint32_t texel = image.pixels[at + channel] * 0x010101U | 0xFF000000;
      std::memcpy(&grey.pixels[at], &texel, sizeof(texel));
    }
  });
  if (options.limit) options.limit->measure = ErrorMeasure::Plain;
  EncodedBlocks blocks = encodeWhole(grey, BcFormat::Bc4, options, allowed);
  blocks.squaredError /= 3;
  return blocks;
}

}  // namespace
}  // namespace smelt::bc

namespace smelt {

EncodedBlocks encodeBc(const Image& image, BcFormat format, const BlockOptions& options) {
  assert(format != BcFormat::Bc2 && format != BcFormat::Bc3);
  const std::vector<float> allowed = options.limit ? allowedErrors(image, *options.limit) : std::vector<float>();
  if (format == BcFormat::Bc1 || format == BcFormat::Bc7) return bc::encodeWhole(image, format, options, allowed);
  EncodedBlocks red = bc::encodeChannel(image, 0, options, allowed);
  if (format == BcFormat::Bc4) return red;

  const EncodedBlocks green = bc::encodeChannel(image, 1, options, allowed);
  constexpr size_t kHalf = blockBytesOf(BcFormat::Bc4);
  Bytes both = largeBytes(2 * red.bytes.size());
  for (size_t at = 0; at < red.bytes.size(); at += kHalf) {
    std::memcpy(&both[2 * at], &red.bytes[at], kHalf);
    std::memcpy(&both[2 * at + kHalf], &green.bytes[at], kHalf);
  }
  return {std::move(both), red.squaredError + green.squaredError, (red.meanLambda + green.meanLambda) / 2};
}

}  // namespace smelt
