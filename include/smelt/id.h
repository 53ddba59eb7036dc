#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace smelt {

constexpr uint32_t kNoIndex = UINT32_MAX;

/// The index of a T in its Table, or none.
template <class T>
struct Id {
  uint32_t index = kNoIndex;

  constexpr Id() = default;
  constexpr explicit Id(size_t value) : index(static_cast<uint32_t>(value)) {}

  constexpr explicit operator bool() const { return index != kNoIndex; }
  constexpr auto operator<=>(const Id&) const = default;
};

/// A vector that also takes Ids as indices.
template <class T>
struct Table : std::vector<T> {
  using std::vector<T>::vector;
  using std::vector<T>::operator[];

  T& operator[](Id<T> id) { return (*this)[id.index]; }
  const T& operator[](Id<T> id) const { return (*this)[id.index]; }

  Id<T> add(T item) {
    this->push_back(std::move(item));
    return Id<T>(this->size() - 1);
  }
};

}  // namespace smelt
