// The ETC1S encoder. An ETC1S block has an endpoint, which is a base colour and a table that makes four shades of it,
// and a selector, which picks one shade for each of the 16 texels. A file holds a codebook of each, and two indices a
// block. Alpha is a second, grey image, or slice. So encoding is vector quantisation, with the size of the indices
// counted in:
//
//   1. draft.cpp makes the first codebooks, and sets the price: the squared error that one bit is worth.
//   2. pass.cpp gives each block the pair of entries with the least error plus price times bits.
//   3. Each entry is fitted again to the blocks that chose it, as in a step of k-means. Unused entries are dropped.
//
// basis_lz_writer.cpp writes the result as the KTX 2.0 specification says, in its appendix "BasisLZ/ETC1S Bitstream
// Specification".
#include "texture/etc1s/etc1s.h"

#include <atomic>
#include <bit>
#include <cassert>
#include <unordered_map>

#include "platform/large_bytes.h"
#include "platform/parallel.h"
#include "texture/etc1s/pass.h"

namespace smelt {
namespace {

using namespace etc1s;

/// Moves each endpoint to where it suits the texels that chose it best.
void refitEndpoints(const Tally& tally, Draft& draft) {
  parallelFor(draft.texture.endpoints.size(), [&](size_t i) {
    const auto& sums = tally.endpointSums[i];
    if (!tally.endpointIsPinned[i] && sums[0][3] + sums[1][3] + sums[2][3] + sums[3][3] > 0)
      draft.texture.endpoints[i] = fitEndpoint(sums);
  });
}

/// Gives each texel of a selector the shade with the least error, summed over the blocks that chose the selector.
void refitSelectors(const Tally& tally, Draft& draft) {
  for (size_t i = kFlatSelectors; i < draft.texture.selectors.size(); ++i) {
    if (tally.selectorIsPinned[i]) continue;
    const auto& costs = tally.selectorCosts[i];
    Selector selector = 0;
    for (int texel = 0; texel < kBlockTexels; ++texel) {
      uint32_t best = 0;
      for (uint32_t shade = 1; shade < kShades; ++shade) best = costs[shade][texel] < costs[best][texel] ? shade : best;
      selector |= best << (2 * texel);
    }
    draft.texture.selectors[i] = selector;
  }
}

/// Drops the entries that no block uses, merges equal ones, and with `sorted` puts the rest in order of value.
template <class Entry>
void compact(std::vector<Entry>& codebook, std::vector<basis::Slice>& slices, uint16_t basis::BlockIndices::* index,
             bool sorted) {
  std::vector<uint8_t> used(codebook.size());
  for (const basis::Slice& slice : slices) {
    for (const basis::BlockIndices& block : slice.blocks) used[block.*index] = 1;
  }
  std::vector<size_t> order;
  for (size_t i = 0; i < codebook.size(); ++i) {
    if (used[i] != 0) order.push_back(i);
  }
  if (sorted) std::ranges::stable_sort(order, {}, [&](size_t i) { return codebook[i]; });

  std::vector<Entry> kept;
  std::vector<uint16_t> newIndex(codebook.size());
  std::unordered_map<uint32_t, uint16_t> known;
  for (const size_t i : order) {
    const auto [entry, isNew] = known.emplace(std::bit_cast<uint32_t>(codebook[i]), static_cast<uint16_t>(kept.size()));
    if (isNew) kept.push_back(codebook[i]);
    newIndex[i] = entry->second;
  }
  codebook = std::move(kept);
  for (basis::Slice& slice : slices) {
    for (basis::BlockIndices& block : slice.blocks) block.*index = newIndex[block.*index];
  }
}

/// For the texture's first image.
class BlockDecoder {
 public:
  BlockDecoder(const basis::Etc1sTexture& texture, bool hasAlpha) : texture_(texture), hasAlpha_(hasAlpha) {
    for (const Endpoint& endpoint : texture.endpoints) shades_.push_back(shadesOf(endpoint));
  }

  TexelBlock at(int x, int y) const {
    const size_t position = static_cast<size_t>(y) * texture_.slices[0].across + x;
    TexelBlock texels = texelsOf(texture_.slices[0].blocks[position]);
    if (!hasAlpha_) return texels;
    const TexelBlock alpha = texelsOf(texture_.slices[1].blocks[position]);
    for (int i = 0; i < kBlockTexels; ++i) texels[i] = (texels[i] & 0xFFFFFF) | alpha[i] >> 8 << 24;
    return texels;
  }

 private:
  TexelBlock texelsOf(basis::BlockIndices block) const {
    const std::array<uint32_t, kShades>& shades = shades_[block.endpoint];
    const Selector selector = texture_.selectors[block.selector];
    TexelBlock texels;
    for (int i = 0; i < kBlockTexels; ++i) texels[i] = shades[selector >> (2 * i) & 3];
    return texels;
  }

  const basis::Etc1sTexture& texture_;
  bool hasAlpha_;
  std::vector<std::array<uint32_t, kShades>> shades_;
};

}  // namespace

basis::Etc1sTexture encodeEtc1s(std::span<const Image> levels, bool hasAlpha, int quality) {
  assert(!levels.empty() && quality >= 1 && quality <= 255);
  const SliceSource source(levels, hasAlpha);
  const Effort effort(quality);
  Draft draft = makeDraft(source, effort);
  basis::Etc1sTexture& texture = draft.texture;
  const Tally tally = assignBlocks(source, effort, draft);
  refitEndpoints(tally, draft);
  refitSelectors(tally, draft);

  compact(texture.endpoints, texture.slices, &basis::BlockIndices::endpoint, false);
  compact(texture.selectors, texture.slices, &basis::BlockIndices::selector, true);
  assert(texture.endpoints.size() <= basis::kMaxCodebookEntries);
  assert(texture.selectors.size() <= basis::kMaxCodebookEntries);
  return std::move(texture);
}

Image decodeEtc1s(const basis::Etc1sTexture& texture, bool hasAlpha, int width, int height) {
  const BlockDecoder decoder(texture, hasAlpha);
  Image image{width, height, largeBytes(Image::kPixelBytes * width * height)};
  parallelFor(blocksAcross(height), [&](size_t row) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < blocksAcross(width); ++x) writeBlock(image, x, y, decoder.at(x, y));
  });
  return image;
}

uint64_t squaredErrorOfEtc1s(const basis::Etc1sTexture& texture, bool hasAlpha, const Image& source) {
  const BlockDecoder decoder(texture, hasAlpha);
  std::atomic<uint64_t> total = 0;
  parallelFor(blocksAcross(source.height), [&](size_t row) {
    const auto y = static_cast<int>(row);
    uint64_t sum = 0;
    for (int x = 0; x < blocksAcross(source.width); ++x) sum += squaredErrorInside(source, x, y, decoder.at(x, y));
    total += sum;
  });
  return total;
}

}  // namespace smelt
