#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

/// Two ways to sort numbered items into groups. In both, a group goes by its lowest number.
namespace smelt {

/// For each of `count` items, the first that is equal to it. The result does not depend on the hash.
template <class Hash, class Equal>
std::vector<uint32_t> firstEqual(size_t count, Hash&& hash, Equal&& equal) {
  constexpr uint32_t kFree = UINT32_MAX;
  const int bits = static_cast<int>(std::bit_width(count + count / 2 + 1));
  std::vector<uint32_t> table(size_t{1} << bits, kFree);
  std::vector<uint32_t> first(count);
  for (uint32_t item = 0; item < count; ++item) {
    size_t slot = static_cast<uint64_t>(hash(item)) * 0x9E3779B97F4A7C15 >> (64 - bits);
    while (table[slot] != kFree && !equal(table[slot], item)) slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == kFree) table[slot] = item;
    first[item] = table[slot];
  }
  return first;
}

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0U); }

  uint32_t find(uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(uint32_t a, uint32_t b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace smelt
