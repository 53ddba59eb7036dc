#include "texture/common/distinct_blocks.h"

#include <bit>
#include <cassert>
#include <utility>

namespace smelt {
namespace {

uint64_t hashOf(const TexelBlock& block) {
  uint64_t hash = 0;
  uint64_t factor = 0x9E3779B97F4A7C15;
  for (const uint64_t pair : std::bit_cast<std::array<uint64_t, kBlockTexels / 2>>(block)) {
    hash += (pair ^ pair >> 29) * factor;
    factor += 0x632BE59BD9B4E01A;
  }
  return (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
}

}  // namespace

DistinctBlocks::DistinctBlocks(const Image& image, size_t firstBlock, size_t count)
    : image_(image),
      firstBlock_(firstBlock),
      across_(blocksAcross(image.width)),
      allWhole_(image.width % kBlockSide == 0 && image.height % kBlockSide == 0),
      indices_(count) {
  // A slot keeps only its latest block. That misses a few repeats, which cost time but not correctness.
  struct Slot {
    uint16_t check = 0;
    uint16_t indexPlusOne = 0;
  };
  assert(count <= UINT16_MAX);
  firsts_.reserve(count);
  const int slotBits = std::bit_width(count) + 1;
  std::vector<Slot> slots(size_t{1} << slotBits);
  TexelBlock previous{};
  Place place = placeOf(0);
  for (uint32_t position = 0; position < count; ++position) {
    const TexelBlock block = readBlock(image, place.x, place.y);
    if (std::cmp_equal(++place.x, across_)) place = {0, place.y + 1};
    if (position > 0 && isSameBlock(block, previous)) {
      indices_[position] = indices_[position - 1];
      continue;
    }
    previous = block;
    const uint64_t hash = hashOf(block);
    Slot& slot = slots[hash >> (64 - slotBits)];
    const auto check = static_cast<uint16_t>(hash >> 24);
    if (slot.indexPlusOne == 0 || slot.check != check || !isSameBlock(texels(slot.indexPlusOne - 1), block)) {
      firsts_.push_back(position);
      slot = {check, static_cast<uint16_t>(firsts_.size())};
    }
    indices_[position] = slot.indexPlusOne - 1;
  }
}

bool DistinctBlocks::isInside(size_t position) const {
  const Place place = placeOf(position);
  return (place.x + 1) * kBlockSide <= image_.width && (place.y + 1) * kBlockSide <= image_.height;
}

uint32_t DistinctBlocks::errorInside(size_t position, const TexelBlock& decoded) const {
  const Place place = placeOf(position);
  return squaredErrorInside(image_, place.x, place.y, decoded);
}

}  // namespace smelt
