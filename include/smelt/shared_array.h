#pragma once

#include <concepts>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

namespace smelt {

/// A list that many models may hold, such as a vertex stream or the tracks of a clip. It is used like the std::vector
/// that it converts to and from.
///
/// After `share` its items are immutable, and every copy holds the same memory. Any access that is not const first
/// gives that one array items of its own again, so no copy ever sees another's changes. That counts as a write, so read
/// through a const reference where you mean to keep sharing, and wherever several threads read.
template <class T>
class SharedArray {
 public:
  using Vector = std::vector<T>;
  using value_type = T;
  using size_type = typename Vector::size_type;
  using iterator = typename Vector::iterator;
  using const_iterator = typename Vector::const_iterator;

  SharedArray() = default;
  SharedArray(Vector items) : own_(std::move(items)) {}  // NOLINT(google-explicit-constructor)
  SharedArray(std::initializer_list<T> items) : own_(items) {}
  explicit SharedArray(size_type count) : own_(count) {}
  SharedArray(size_type count, const T& item) : own_(count, item) {}
  template <std::input_iterator Iterator>
  SharedArray(Iterator first, Iterator last) : own_(first, last) {}

  SharedArray& operator=(std::initializer_list<T> items) { return *this = SharedArray(items); }

  /// Makes the items immutable, so that copies cost no memory. References to them must not be written through later.
  void share() {
    if (!shared_ && !own_.empty()) shared_ = std::make_shared<Vector>(std::exchange(own_, {}));
  }
  bool isShared() const { return shared_ != nullptr; }

  const Vector& view() const { return shared_ ? *shared_ : own_; }
  Vector& edit() {
    if (shared_) [[unlikely]]
      takeCopy();
    return own_;
  }
  operator const Vector&() const { return view(); }  // NOLINT(google-explicit-constructor)
  operator Vector&() { return edit(); }              // NOLINT(google-explicit-constructor)

  size_type size() const { return view().size(); }
  bool empty() const { return view().empty(); }
  const T* data() const { return view().data(); }
  const T& operator[](size_type index) const { return view()[index]; }
  const T& at(size_type index) const { return view().at(index); }
  const T& front() const { return view().front(); }
  const T& back() const { return view().back(); }
  const_iterator begin() const { return view().begin(); }
  const_iterator end() const { return view().end(); }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }
  auto rbegin() const { return view().rbegin(); }
  auto rend() const { return view().rend(); }

  T* data() { return edit().data(); }
  T& operator[](size_type index) { return edit()[index]; }
  T& at(size_type index) { return edit().at(index); }
  T& front() { return edit().front(); }
  T& back() { return edit().back(); }
  iterator begin() { return edit().begin(); }
  iterator end() { return edit().end(); }
  auto rbegin() { return edit().rbegin(); }
  auto rend() { return edit().rend(); }

  // NOLINTBEGIN(readability-identifier-naming): these are std::vector's names.
  void push_back(const T& item) { edit().push_back(item); }
  void push_back(T&& item) { edit().push_back(std::move(item)); }
  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    return edit().emplace_back(std::forward<Arguments>(arguments)...);
  }
  void pop_back() { edit().pop_back(); }
  void shrink_to_fit() { own_.shrink_to_fit(); }
  // NOLINTEND(readability-identifier-naming)
  void reserve(size_type count) { edit().reserve(count); }
  void resize(size_type count) { edit().resize(count); }
  void resize(size_type count, const T& item) { edit().resize(count, item); }
  void clear() {
    shared_.reset();
    own_.clear();
  }
  void swap(Vector& other) { edit().swap(other); }

  void assign(size_type count, const T& item) { *this = SharedArray(count, item); }
  void assign(std::initializer_list<T> items) { *this = items; }
  template <std::input_iterator Iterator>
  void assign(Iterator first, Iterator last) {
    *this = SharedArray(first, last);
  }

  iterator insert(const_iterator place, const T& item) { return own_.insert(ownPlace(place), item); }
  iterator insert(const_iterator place, size_type count, const T& item) {
    return own_.insert(ownPlace(place), count, item);
  }
  iterator insert(const_iterator place, std::initializer_list<T> items) { return own_.insert(ownPlace(place), items); }
  template <std::input_iterator Iterator>
  iterator insert(const_iterator place, Iterator first, Iterator last) {
    const std::shared_ptr<const Vector> source = shared_;  // which the range may lie in
    return own_.insert(ownPlace(place), first, last);
  }
  iterator erase(const_iterator place) { return own_.erase(ownPlace(place)); }
  iterator erase(const_iterator first, const_iterator last) {
    const auto count = last - first;
    first = ownPlace(first);
    return own_.erase(first, first + count);
  }

  friend bool operator==(const SharedArray& a, const SharedArray& b) { return a.view() == b.view(); }
  friend bool operator==(const SharedArray& a, const Vector& b) { return a.view() == b; }

 private:
  // The last holder takes the items over, so references to them stay good, as they would into a vector.
  [[gnu::noinline]] void takeCopy() {
    const std::shared_ptr<Vector> items = shared_;
    shared_.reset();
    own_ = items.use_count() == 1 ? std::move(*items) : Vector(*items);
  }

  const_iterator ownPlace(const_iterator place) {
    const auto offset = place - view().begin();
    return edit().begin() + offset;
  }

  Vector own_;
  std::shared_ptr<Vector> shared_;
};

}  // namespace smelt
