#include "texture/uastc.h"

#include <algorithm>
#include <atomic>
#include <vector>

#include "core/error.h"
#include "core/parallel.h"
#include "texture/distinct_blocks.h"
#include "texture/uastc_hints.h"
#include "texture/uastc_search.h"

namespace smelt {
namespace {

using namespace uastc;

/// The unit of work for a thread. Its size is fixed, so that the bytes do not depend on how many threads there are.
constexpr size_t kStripBlocks = 16384;
/// Enough blocks to fill the lanes of rare modes, and few enough to stay in the cache.
constexpr size_t kChunkBlocks = 1024;

bool isSolid(const TexelBlock& block) {
  uint32_t differing = 0;
  for (const uint32_t texel : block) differing |= texel ^ block[0];
  return differing == 0;
}

HintEffort hintEffortOf(int level) {
  return level < 2 ? HintEffort::Quick : level < 4 ? HintEffort::Normal : HintEffort::Thorough;
}

/// Encodes each distinct block of a strip once.
class StripEncoder {
 public:
  StripEncoder(const Image& image, size_t firstBlock, size_t count, const UastcOptions& options)
      : distinct_(image, firstBlock, count), options_(options), packed_(distinct_.size()), errors_(distinct_.size()) {}

  /// Returns the squared error.
  uint64_t encode(uint8_t* out) {
    for (uint32_t i = 0; i < distinct_.size(); ++i) {
      const TexelBlock texels = distinct_.texels(i);
      if (isSolid(texels)) {
        packed_[i] = pack(solidBlock(texels[0]));
        continue;
      }
      chunk_.push_back(i);
      sources_.push_back(texels);
      if (chunk_.size() == kChunkBlocks) encodeChunk();
    }
    encodeChunk();

    uint64_t error = 0;
    for (size_t position = 0; position < distinct_.indices().size(); ++position) {
      const uint32_t i = distinct_.indices()[position];
      std::memcpy(out + position * sizeof(PackedBlock), packed_[i].data(), sizeof(PackedBlock));
      error += distinct_.isWhole(position) ? errors_[i] : distinct_.errorInside(position, decode(*unpack(packed_[i])));
    }
    return error;
  }

 private:
  void encodeChunk() {
    choices_.assign(chunk_.size(), {});
    searchModes(sources_, options_.level, options_.rdoLambda, choices_);
    blocks_.clear();
    decoded_.clear();
    needHints_.clear();
    for (uint32_t i = 0; i < chunk_.size(); ++i) {
      normalise(blocks_.emplace_back(choices_[i].block));
      decoded_.push_back(decode(blocks_[i]));
      needHints_.push_back(i);
    }
    chooseHints(decoded_, needHints_, hintEffortOf(options_.level), blocks_);
    for (size_t i = 0; i < chunk_.size(); ++i) {
      packed_[chunk_[i]] = pack(blocks_[i]);
      errors_[chunk_[i]] = squaredError(sources_[i], decoded_[i]);
    }
    chunk_.clear();
    sources_.clear();
  }

  DistinctBlocks distinct_;
  UastcOptions options_;
  std::vector<PackedBlock> packed_;
  std::vector<uint32_t> errors_;

  std::vector<uint32_t> chunk_;  // indices of distinct blocks
  std::vector<TexelBlock> sources_;
  std::vector<Choice> choices_;
  std::vector<Block> blocks_;
  std::vector<TexelBlock> decoded_;
  std::vector<uint32_t> needHints_;
};

}  // namespace

EncodedBlocks encodeUastc(const Image& image, const UastcOptions& options) {
  const size_t count = blockCount(image.width, image.height);
  Bytes bytes(count * sizeof(PackedBlock));
  std::atomic<uint64_t> error = 0;
  parallelFor((count + kStripBlocks - 1) / kStripBlocks, [&](size_t strip) {
    const size_t first = strip * kStripBlocks;
    error += StripEncoder(image, first, std::min(kStripBlocks, count - first), options)
                 .encode(&bytes[first * sizeof(PackedBlock)]);
  });
  return {std::move(bytes), error};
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
