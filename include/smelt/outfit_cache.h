#pragma once

#include <memory>
#include <string_view>

#include "smelt/outfit.h"

namespace smelt {

/// Keeps the outfits that were used last. Thread-safe: equal requests build once, and different ones in parallel.
/// An outfit that was handed out stays valid whatever the cache then does.
class OutfitCache {
 public:
  struct Stats {
    uint64_t hits = 0;  // waiting for another thread's build counts as one
    uint64_t misses = 0;
    uint64_t builds = 0;  // that succeeded
    size_t entries = 0;
    size_t vertices = 0;
  };

  explicit OutfitCache(size_t maxEntries = 32, size_t maxVertices = 1'000'000,
                       OutfitAssembler assembler = assembleOutfit);
  ~OutfitCache();

  /// An outfit of over `maxVertices` is returned, but not kept. A failure is not kept either.
  SharedOutfit get(const OutfitRequest& request);

  /// Each returns how many entries went. A build that is under way is then not kept.
  size_t invalidate(const Model& source);
  size_t invalidate(std::string_view partId);
  /// Keeps the counts of hits, misses and builds.
  void clear();

  Stats stats() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace smelt
