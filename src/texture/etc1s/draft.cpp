// Makes ETC1S's first codebooks, which etc1s.cpp later fits to the blocks that chose them.
//
//   1. Each block is reduced to a cell: its colour and contrast, coarsely rounded. Many blocks share a cell, so the
//      rest of the work grows with the image's variety and not with its size.
//   2. The cells are clustered (clusters.cpp), and an endpoint is fitted to a sample of each cluster's blocks.
//   3. The selectors are the four flat ones, and the ideal selectors of a sample of blocks with detail. An ideal
//      selector suits only the endpoint that it was made for, so each of these blocks first looks for its best one.
//
// The quality sets the price of a bit, which limits the number of clusters, and it caps the number of selectors.
#include "texture/etc1s/draft.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "platform/parallel.h"
#include "texture/etc1s/kernels.h"
#include "texture/etc_tables.h"

namespace smelt::etc1s {
namespace {

/// The contrast that each table suits best.
constexpr std::array<float, kEtcTableCount> kTableContrast{3.5F, 10, 17, 25, 35, 47, 62, 95};

constexpr std::array<Selector, kFlatSelectors> kFlats{0x00000000, 0x55555555, 0xAAAAAAAA, 0xFFFFFFFF};

/// Blocks of about one colour and contrast, which are clustered as one point.
struct Cell {
  uint8_t redLessGreen;  // in steps of 2, plus 128
  uint8_t blueLessGreen;
  uint8_t green;         // in steps of 2
  uint8_t contrastRoot;  // in steps of 1/2, plus 1, so that no cell is all zeros

  std::array<float, 3> colour() const {
    const auto greenLevel = static_cast<float>(2 * green);
    return {greenLevel + static_cast<float>(2 * redLessGreen - 256), greenLevel,
            greenLevel + static_cast<float>(2 * blueLessGreen - 256)};
  }
  float contrast() const { return static_cast<float>((contrastRoot - 1) * (contrastRoot - 1)) / 4; }
};

/// The block's cell. Also estimates the squared error that ETC1S would give the block even with unlimited codebooks,
/// and adds its square root to `error`.
Cell cellOf(const TexelBlock& block, float& error) {
  const auto [sums, squares, brightnessSquares, darkest, lightest] = summarise(block);
  const float brightness = sums[0] + sums[1] + sums[2];
  const float variance = squares - (sums[0] * sums[0] + sums[1] * sums[1] + sums[2] * sums[2]) / kBlockTexels;
  const float greyVariance = std::max((brightnessSquares - brightness * brightness / kBlockTexels) / 3, 0.0F);
  const bool isGrey = sums[0] == sums[1] && sums[1] == sums[2];
  // Selectors follow most of the change in grey and none in hue, and five bits of base colour always cost something.
  error += std::sqrt(std::max(variance - 0.85F * greyVariance, 0.0F) + (isGrey ? 60.0F : 200.0F));
  // Shades lie evenly around their base, so the best base is between the mean and the middle of the range.
  const float shift = ((darkest + lightest) / 2 - brightness / kBlockTexels) * (0.7F / 3);
  const auto halved = [](float value, float offset) {
    return static_cast<uint8_t>(std::clamp(value / 2 + offset + 0.5F, 0.0F, 255.0F));
  };
  return {halved((sums[0] - sums[1]) / kBlockTexels, 128), halved((sums[2] - sums[1]) / kBlockTexels, 128),
          static_cast<uint8_t>(halved(sums[1] / kBlockTexels + shift, 0.5F) & ~1),
          halved(4 * std::sqrt(std::sqrt(greyVariance / (3 * kBlockTexels))), 1)};
}

/// Numbers cells as they first appear, and counts their blocks.
class CellCounter {
 public:
  uint32_t add(Cell cell) {
    if (2 * cells.size() >= slots_.size()) grow();
    uint32_t& slot = slotOf(cell);
    if (slot == kEmpty) {
      slot = static_cast<uint32_t>(cells.size());
      cells.push_back(cell);
      counts.push_back(0);
    }
    ++counts[slot];
    return slot;
  }

  std::vector<Cell> cells;
  std::vector<uint32_t> counts;

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  uint32_t& slotOf(Cell cell) {
    const auto key = std::bit_cast<uint32_t>(cell);
    for (size_t at = uint64_t{key} * 0x9E3779B97F4A7C15 >> 32;; ++at) {
      uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == kEmpty || std::bit_cast<uint32_t>(cells[slot]) == key) return slot;
    }
  }

  void grow() {
    slots_.assign(std::max<size_t>(4 * slots_.size(), 1024), kEmpty);
    for (uint32_t i = 0; i < cells.size(); ++i) slotOf(cells[i]) = i;
  }

  std::vector<uint32_t> slots_;
};

/// A fixed number of a cluster's blocks, spread evenly over all that it has.
struct Sample {
  static constexpr uint64_t kMaxBlocks = 8;

  uint64_t population = 0;
  uint64_t met = 0;
  std::vector<TexelBlock> blocks;

  bool wantsNext() { return ++met * kMaxBlocks > blocks.size() * population + population / 2; }
};

/// Alternates between the best selectors and the best base colour.
Endpoint descend(Endpoint endpoint, const Sample& sample) {
  for (int round = 0; round < 2; ++round) {
    const Palette palette(endpoint);
    ShadeSums<int64_t> sums{};
    for (const TexelBlock& block : sample.blocks) {
      ShadeCosts costs;
      shadeCosts(block, palette, costs);
      accumulate(sums, shadeSumsOf(block, costs.best()));
    }
    const Endpoint before = std::exchange(endpoint, fitEndpoint(sums, endpoint.table));
    if (endpoint == before) break;
  }
  return endpoint;
}

Endpoint fitToSample(const Sample& sample, const std::array<float, 3>& colour, float contrast) {
  std::vector<Endpoint> endpoints;
  const auto nearest =
      std::ranges::min_element(kTableContrast, {}, [&](float each) { return std::abs(each - contrast); });
  const int middle = std::clamp(static_cast<int>(nearest - kTableContrast.begin()), 1, kEtcTableCount - 2);
  for (int table = middle - 1; table <= middle + 1; ++table) {
    Endpoint start{.table = static_cast<uint8_t>(table)};
    for (int c = 0; c < 3; ++c)
      start.base[c] = static_cast<uint8_t>(std::clamp(colour[c] * (31.0F / 255) + 0.5F, 0.0F, 31.0F));
    endpoints.push_back(descend(start, sample));
  }
  // A flat colour may be nearest to a single shade of some far base.
  for (int shade = 0; contrast < 1.5F && shade < kShades; ++shade) {
    ShadeSums<int64_t> sums{};
    for (const TexelBlock& block : sample.blocks) accumulate(sums, shadeSumsOf(block, 0x55555555U * shade));
    endpoints.push_back(fitEndpoint(sums));
  }

  constexpr std::array<uint16_t, 7> kEach{0, 1, 2, 3, 4, 5, 6};
  const std::vector<Palette> palettes(endpoints.begin(), endpoints.end());
  std::vector<float> totals(endpoints.size());
  for (const TexelBlock& block : sample.blocks) {
    std::array<float, kEach.size()> errors{};
    bestErrors(block, palettes.data(), std::span(kEach).first(endpoints.size()), errors.data());
    for (size_t i = 0; i < totals.size(); ++i) totals[i] += errors[i];
  }
  return endpoints[std::ranges::min_element(totals) - totals.begin()];
}

Point pointOfEndpoint(const Endpoint& endpoint) {
  const auto shades = shadesOf(endpoint);
  std::array<float, 3> colour{};
  float reach = 0;
  for (int c = 0; c < 3; ++c) {
    for (const uint32_t shade : shades) colour[c] += static_cast<float>(channelOf(shade, c)) / kShades;
    reach += static_cast<float>(channelOf(shades[3], c) - channelOf(shades[0], c));
  }
  return pointOf(colour, reach / 10);
}

class Drafter {
 public:
  Drafter(const SliceSource& source, const Effort& effort) : source_(source), effort_(effort) {}

  Draft run() {
    measureBlocks();
    addEndpoints(false);
    draft_.firstAlphaEndpoint = draft_.texture.endpoints.size();
    if (source_.isAlpha(1)) addEndpoints(true);
    addSelectors();
    return std::move(draft_);
  }

 private:
  /// Calls `visit(slice, x, y, indices)` for the blocks of colour or of alpha, in order.
  template <class Visit>
  void eachBlock(bool alpha, const Visit& visit) {
    for (size_t slice = 0; slice < source_.size(); ++slice) {
      basis::Slice& blocks = draft_.texture.slices[slice];
      basis::BlockIndices* block = blocks.blocks.data();
      for (int y = 0; source_.isAlpha(slice) == alpha && y < blocks.down; ++y) {
        for (int x = 0; x < blocks.across; ++x) visit(slice, x, y, *block++);
      }
    }
  }

  /// Finds each block's cell, and the price. To save memory, the cell is kept in the block's still unused indices.
  void measureBlocks() {
    std::atomic<uint64_t> error = 0;

    for (size_t index = 0; index < source_.size(); ++index) {
      const Image& image = source_.imageOf(index);
      basis::Slice& slice =
          draft_.texture.slices.emplace_back(basis::Slice{blocksAcross(image.width), blocksAcross(image.height), {}});
      slice.blocks.resize(blockCount(image.width, image.height));
      parallelFor(slice.down, [&](size_t y) {
        float rowError = 0;
        for (int x = 0; x < slice.across; ++x) {
          const Cell cell = cellOf(source_.read(index, x, static_cast<int>(y)), rowError);
          slice.blocks[y * slice.across + x] = std::bit_cast<basis::BlockIndices>(cell);
        }
        error += static_cast<uint64_t>(rowError);
      });
      blockTotal_ += slice.blocks.size();
    }
    const float typical = static_cast<float>(error) / static_cast<float>(blockTotal_);
    draft_.typicalError = typical * typical;
    draft_.price = effort_.priceShare * draft_.typicalError;
  }

  void addEndpoints(bool alpha) {
    CellCounter counter;
    eachBlock(alpha, [&](size_t, int, int, basis::BlockIndices& block) {
      block = std::bit_cast<basis::BlockIndices>(counter.add(std::bit_cast<Cell>(block)));
    });
    std::vector<WeightedPoint> points;
    for (uint32_t id = 0; id < counter.cells.size(); ++id) {
      const Cell& cell = counter.cells[id];
      points.push_back({pointOf(cell.colour(), cell.contrast()), static_cast<float>(counter.counts[id]), id});
    }
    constexpr size_t kGreyEndpoints = 32 * kEtcTableCount;
    const std::vector<Cluster> clusters =
        splitIntoClusters(points, effort_.clusterPriceFactor * draft_.priceFor(alpha),
                          alpha ? kGreyEndpoints : basis::kMaxCodebookEntries - kGreyEndpoints);

    std::vector<uint16_t> clusterOfCell(points.size());
    std::vector<Sample> samples(clusters.size());
    for (size_t cluster = 0; cluster < clusters.size(); ++cluster) {
      for (uint32_t i = clusters[cluster].begin; i < clusters[cluster].end; ++i) {
        clusterOfCell[points[i].id] = static_cast<uint16_t>(cluster);
        samples[cluster].population += counter.counts[points[i].id];
      }
    }
    eachBlock(alpha, [&](size_t slice, int x, int y, basis::BlockIndices& block) {
      block = {clusterOfCell[std::bit_cast<uint32_t>(block)], 0};
      if (samples[block.endpoint].wantsNext()) samples[block.endpoint].blocks.push_back(source_.read(slice, x, y));
    });

    std::vector<Endpoint> fitted(clusters.size());
    parallelFor(clusters.size(), [&](size_t cluster) {
      std::array<float, 3> colour{};
      float contrast = 0;
      for (uint32_t i = clusters[cluster].begin; i < clusters[cluster].end; ++i) {
        const float share = points[i].weight / static_cast<float>(samples[cluster].population);
        for (int c = 0; c < 3; ++c) colour[c] += counter.cells[points[i].id].colour()[c] * share;
        contrast += counter.cells[points[i].id].contrast() * share;
      }
      fitted[cluster] = fitToSample(samples[cluster], colour, contrast);
    });
    adopt(alpha, fitted);
  }

  /// Appends the distinct endpoints to the codebook, and points each block at its cluster's.
  void adopt(bool alpha, const std::vector<Endpoint>& fitted) {
    std::vector<Endpoint>& endpoints = draft_.texture.endpoints;
    const size_t first = endpoints.size();
    std::unordered_map<uint32_t, uint16_t> known;
    std::vector<uint16_t> indexOfCluster;
    std::vector<Point> points;
    for (const Endpoint& endpoint : fitted) {
      const auto [entry, isNew] =
          known.emplace(std::bit_cast<uint32_t>(endpoint), static_cast<uint16_t>(endpoints.size()));
      indexOfCluster.push_back(entry->second);
      if (!isNew) continue;
      endpoints.push_back(endpoint);
      points.push_back(pointOfEndpoint(endpoint));
    }
    eachBlock(alpha,
              [&](size_t, int, int, basis::BlockIndices& block) { block.endpoint = indexOfCluster[block.endpoint]; });
    std::ranges::copy(nearestNeighbours(points, effort_.neighbours, first), std::back_inserter(draft_.neighbours));
  }

  /// Moves a block to the best of its endpoint's neighbours, with free selectors.
  void improveEndpoint(const TexelBlock& texels, std::span<const Palette> palettes, uint16_t& endpoint) const {
    std::array<uint16_t, Effort::kMostNeighbours + 1> candidates{endpoint};
    std::ranges::copy(draft_.neighbours[endpoint], candidates.begin() + 1);
    constexpr int32_t kPlaces = std::bit_ceil(candidates.size());
    std::array<float, candidates.size()> errors;
    const size_t count = effort_.neighbours + 1;
    bestErrors(texels, palettes.data(), std::span(candidates).first(count), errors.data());
    // Errors are whole numbers below 2^24, so a candidate's place fits below its error.
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < count; ++i)
      least = std::min(least, static_cast<int32_t>(errors[i]) * kPlaces + static_cast<int32_t>(i));
    endpoint = candidates[least & (kPlaces - 1)];
  }

  /// The ideal selectors of scattered blocks. Each has the bits that it is worth, against the best flat selector.
  std::vector<std::pair<float, Selector>> idealSelectors(size_t stride) {
    struct Place {
      size_t slice;
      size_t block;
    };
    std::vector<Place> places;
    size_t next = 0;
    for (size_t slice = 0; slice < source_.size(); ++slice) {
      const size_t count = draft_.texture.slices[slice].blocks.size();
      for (; next < count; next += stride) places.push_back({slice, next});
      next -= count;
    }
    const std::vector<Palette> palettes(draft_.texture.endpoints.begin(), draft_.texture.endpoints.end());
    std::vector<std::pair<float, Selector>> ideals(places.size());
    parallelFor(places.size(), [&](size_t i) {
      const auto [index, block] = places[i];
      basis::Slice& slice = draft_.texture.slices[index];
      const TexelBlock texels =
          source_.read(index, static_cast<int>(block) % slice.across, static_cast<int>(block) / slice.across);
      improveEndpoint(texels, palettes, slice.blocks[block].endpoint);
      ShadeCosts costs;
      shadeCosts(texels, palettes[slice.blocks[block].endpoint], costs);
      int32_t flat = INT32_MAX;
      for (const Selector selector : kFlats) flat = std::min(flat, costs.of(selector));
      const float price = draft_.priceFor(source_.isAlpha(index));
      ideals[i] = {static_cast<float>(flat) / price, costs.best()};
    });
    return ideals;
  }

  /// Seeds the codebook with ideal selectors, favouring the blocks that a flat one would hurt.
  void addSelectors() {
    constexpr float kLeastBits = 4;
    constexpr float kFullNeedBits = 48;  // a block whose selector is worth this many bits counts in full
    const size_t stride = blockTotal_ / effort_.seedBlocks | 1;
    float detailedBlocks = 0;
    std::vector<std::pair<float, Selector>> seeds;
    for (uint32_t count = 0; const auto& [bits, selector] : idealSelectors(stride)) {
      detailedBlocks += std::min(bits / kFullNeedBits, 1.0F) * static_cast<float>(stride);
      // Blocks are drawn in proportion to the square of their need. A hash stands in for a random number.
      const auto chance = static_cast<float>((++count * 0x9E3779B1 >> 22) + 1);
      if (bits > kLeastBits) seeds.emplace_back(-bits * bits / chance, selector);
    }
    std::ranges::sort(seeds);
    const size_t wanted =
        std::min(effort_.mostSelectors, 64 + static_cast<size_t>(detailedBlocks / effort_.blocksPerSelector));
    std::vector<Selector>& selectors = draft_.texture.selectors;
    selectors.assign(kFlats.begin(), kFlats.end());
    std::unordered_map<Selector, uint32_t> demands;
    for (const Selector flat : kFlats) demands[flat] = 1;
    for (const auto& [priority, selector] : seeds) {
      if (selectors.size() < wanted && demands.emplace(selector, 0).second) selectors.push_back(selector);
      if (const auto known = demands.find(selector); known != demands.end()) ++known->second;
    }
    std::sort(selectors.begin() + kFlatSelectors, selectors.end());
    for (const Selector selector : selectors) draft_.selectorDemand.push_back(demands[selector]);
  }

  const SliceSource& source_;
  const Effort& effort_;
  size_t blockTotal_ = 0;
  Draft draft_;
};

}  // namespace

Draft makeDraft(const SliceSource& source, const Effort& effort) { return Drafter(source, effort).run(); }

}  // namespace smelt::etc1s
