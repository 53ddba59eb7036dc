#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "texture/texel_block.h"

namespace smelt {

/// A run of an image's blocks in raster order, with equal ones found. Game textures repeat blocks often.
class DistinctBlocks {
 public:
  DistinctBlocks(const Image& image, size_t firstBlock, size_t count);

  size_t size() const { return firsts_.size(); }
  TexelBlock texels(uint32_t index) const { return read(firsts_[index]); }
  /// Where in the run a distinct block first appears.
  uint32_t firstPosition(uint32_t index) const { return firsts_[index]; }
  /// For each position in the run, its distinct block. These are numbered as they first appear.
  std::span<const uint32_t> indices() const { return indices_; }

  /// False for a block that reaches past the image's edge.
  bool isWhole(size_t position) const { return allWhole_ || isInside(position); }
  /// The squared error of `decoded` at that position, without the texels past the edge.
  uint32_t errorInside(size_t position, const TexelBlock& decoded) const;

 private:
  struct Place {
    int x;
    int y;
  };

  Place placeOf(size_t position) const {
    const auto block = static_cast<uint32_t>(firstBlock_ + position);
    return {static_cast<int>(block % across_), static_cast<int>(block / across_)};
  }

  TexelBlock read(size_t position) const {
    const Place place = placeOf(position);
    return readBlock(image_, place.x, place.y);
  }

  bool isInside(size_t position) const;

  const Image& image_;
  size_t firstBlock_;
  uint32_t across_;
  bool allWhole_;
  std::vector<uint32_t> firsts_;
  std::vector<uint32_t> indices_;
};

}  // namespace smelt
