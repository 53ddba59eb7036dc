#pragma once

#include <vector>

#include "image/bc_decoder.h"
#include "platform/bytes.h"
#include "texture/astc/astc.h"

namespace smelt {

enum class BlockFormat : uint8_t { Uastc, Etc1s, Astc, Bc };

/// A texture of blocks, as a KTX2 file holds it.
struct Ktx2Texture {
  BlockFormat format = BlockFormat::Uastc;
  int width = 0;
  int height = 0;
  bool srgb = true;
  bool hasAlpha = false;
  bool premultiplied = false;  // only written
  std::vector<Bytes> levels;   // the largest first; blocks, or for ETC1S its BasisLZ slices
  Bytes globalData;            // BasisLZ's codebooks
  bool redOnly = false;        // of UASTC and ETC1S, which then repeat red in green and blue; only written
  AstcFootprint footprint;
  BcFormat bc = BcFormat::Bc7;
  // These three are only written. A level then holds its layers, or its faces, one after another.
  bool isHdr = false;  // UASTC HDR, or BC6H
  int layers = 0;      // of an array
  int faces = 1;

  /// On the GPU, where ETC1S becomes ETC.
  size_t levelBytes(size_t level) const;
};

/// A `zstdLevel` of 0 stores the blocks as they are. ETC1S is compressed already, and ignores it.
Bytes writeKtx2(Ktx2Texture texture, int zstdLevel);

/// Checks every size, so that all but ETC1S levels are whole. Of an array it reads the first layer. Throws "ktx2.*".
Ktx2Texture readKtx2(ByteView bytes);

constexpr int mipSide(int side, size_t level) { return side >> level > 0 ? side >> level : 1; }

}  // namespace smelt
