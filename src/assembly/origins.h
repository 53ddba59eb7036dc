#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "model/references.h"

namespace smelt {

/// Which source each entry came from, in a model that has only been appended to.
class Origins {
 public:
  /// Call it after each source has joined `model`.
  void add(std::string label, const Model& model) {
    Source& source = sources_.emplace_back(Source{std::move(label)});
    forEachTable([&](Kind kind, auto table) { source.ends[static_cast<size_t>(kind)] = (model.*table).size(); });
  }

  template <class T>
  size_t of(Id<T> id) const {
    const auto end = [](const Source& source) { return source.ends[static_cast<size_t>(kindOf<T>())]; };
    return std::ranges::upper_bound(sources_, size_t{id.index}, {}, end) - sources_.begin();
  }

  template <class T>
  const std::string& labelOf(Id<T> id) const {
    return sources_[of(id)].label;
  }

  size_t count(size_t source, Kind kind) const {
    const auto slot = static_cast<size_t>(kind);
    return sources_[source].ends[slot] - (source ? sources_[source - 1].ends[slot] : 0);
  }

 private:
  struct Source {
    std::string label;
    std::array<size_t, kKindCount> ends = {};
  };
  std::vector<Source> sources_;
};

}  // namespace smelt
