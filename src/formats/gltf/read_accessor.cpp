#include "formats/gltf/read_accessor.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "formats/gltf/constants.h"

namespace smelt::gltf {
namespace {

struct Layout {
  Component type;
  uint32_t components;
  bool normalised;

  size_t size() const { return sizeOf(type) * components; }
};

Component componentOf(const Object& object) {
  const size_t type = object.whole("componentType");
  if (type < 5120 || type > 5126 || type == 5124) object.reject("componentType", "is not one of glTF's");
  return static_cast<Component>(type);
}

Layout layoutOf(const Object& accessor) {
  const auto type = std::ranges::find(kAccessorTypes, accessor.text("type"), &AccessorType::name);
  if (type == kAccessorTypes.end()) accessor.reject("type", "is not one of glTF's");
  return {componentOf(accessor), type->components, accessor.flag("normalized")};
}

// Elements in a buffer view, known to lie within it.
struct Elements {
  const uint8_t* first;
  size_t stride;
  bool compressed;
};

Elements locate(Source& source, const Object& user, const Layout& layout, size_t count) {
  const Source::View view = source.view(user);
  const size_t offset = user.whole("byteOffset", 0);
  const size_t stride = view.stride ? view.stride : layout.size();
  const size_t size = view.bytes.size();
  if (count && (offset + layout.size() > size || count - 1 > (size - offset - layout.size()) / stride)) {
    user.reject("count", fmt::format("is {}, which runs past the end of its buffer view", count));
  }
  return {view.bytes.data() + std::min(offset, size), stride, view.compressed};
}

template <class From, class To>
void convertAs(const Elements& from, const Layout& layout, size_t count, std::span<const uint32_t> picks, To* out) {
  constexpr bool kScales = std::is_integral_v<From> && std::is_floating_point_v<To>;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* element = from.first + (picks.empty() ? i : picks[i]) * from.stride;
    if constexpr (kScales) {
      // Most of a quantised morph target is zero, as `out` is already.
      constexpr std::array<From, 3> kZero{};
      if (layout.components == 3 && std::memcmp(element, kZero.data(), sizeof kZero) == 0) {
        out += 3;
        continue;
      }
    }
    for (uint32_t k = 0; k < layout.components; ++k, ++out) {
      From value;
      std::memcpy(&value, element + k * sizeof(From), sizeof(From));

      *out = static_cast<To>(value);
      if constexpr (kScales) {
        if (layout.normalised) *out = std::max(*out / static_cast<float>(std::numeric_limits<From>::max()), -1.0f);
      }
    }
  }
}

template <class To>
std::vector<To> convert(const Elements& from, const Layout& layout, size_t count,
                        std::span<const uint32_t> picks = {}) {
  std::vector<To> values(count * layout.components);
  switch (layout.type) {
    case Component::I8: convertAs<int8_t>(from, layout, count, picks, values.data()); break;
    case Component::U8: convertAs<uint8_t>(from, layout, count, picks, values.data()); break;
    case Component::I16: convertAs<int16_t>(from, layout, count, picks, values.data()); break;
    case Component::U16: convertAs<uint16_t>(from, layout, count, picks, values.data()); break;
    case Component::U32: convertAs<uint32_t>(from, layout, count, picks, values.data()); break;
    case Component::F32: convertAs<float>(from, layout, count, picks, values.data()); break;
  }
  return values;
}

Layout indexLayout(const Object& object) {
  const Component type = componentOf(object);
  if (type == Component::F32) object.reject("componentType", "must be an integer type for indices");
  return {type, 1, false};
}

// Calls `change(place, first component)` for each element that a sparse accessor replaces.
template <class To, class Change>
void forEachChange(Source& source, const Object& accessor, const Layout& layout, std::span<const uint32_t> picks,
                   Change change) {
  const Object sparse = accessor.object("sparse");
  const size_t count = sparse.whole("count", 0);
  if (count == 0) return;
  const size_t total = accessor.whole("count");
  const Layout positions = indexLayout(sparse.object("indices"));
  const Elements indexData = locate(source, sparse.object("indices"), positions, count);
  const Elements valueData = locate(source, sparse.object("values"), layout, count);
  source.spend(count, sizeof(To) * layout.components);
  const auto indices = convert<uint32_t>(indexData, positions, count);
  const auto changes = convert<To>(valueData, layout, count);
  for (size_t i = 0; i < count; ++i) {
    size_t at = indices[i];
    if (at >= total) sparse.reject("indices", fmt::format("holds {}, which is out of range", at));
    if (!picks.empty()) {
      at = std::ranges::lower_bound(picks, indices[i]) - picks.begin();
      if (at == picks.size() || picks[at] != indices[i]) continue;
    }
    change(at, &changes[i * layout.components]);
  }
}

template <class To>
std::vector<To> readAll(Source& source, const Object& accessor, const Layout& layout, std::span<const uint32_t> picks,
                        bool& compressed) {
  const size_t total = accessor.whole("count");
  if (!picks.empty() && picks.back() >= total) {
    accessor.reject("count", fmt::format("is {}, so vertex {} is out of range", total, picks.back()));
  }
  const size_t count = picks.empty() ? total : picks.size();
  std::vector<To> values;
  if (accessor.id<Source::View>("bufferView")) {
    const Elements elements = locate(source, accessor, layout, total);
    source.spend(count, sizeof(To) * layout.components);
    values = convert<To>(elements, layout, count, picks);
    compressed = elements.compressed;
  } else {
    source.spend(count, sizeof(To) * layout.components);
    values.resize(count * layout.components);
  }
  forEachChange<To>(source, accessor, layout, picks, [&](size_t at, const To* element) {
    std::copy_n(element, layout.components, &values[at * layout.components]);
  });
  return values;
}

}  // namespace

Floats readFloats(Source& source, const Object& user, std::string_view key, std::span<const uint32_t> picks) {
  const Object& accessor = source.accessor(user, key);
  const Layout layout = layoutOf(accessor);
  Floats floats{.components = layout.components};
  floats.values = readAll<float>(source, accessor, layout, picks, floats.quantised);
  floats.quantised |= layout.type != Component::F32;
  if (!layout.normalised) floats.wholeType = layout.type;
  return floats;
}

std::optional<SparseFloats> readSparseFloats(Source& source, const Object& user, std::string_view key,
                                             std::span<const uint32_t> picks, size_t count) {
  const Object& accessor = source.accessor(user, key);
  const size_t total = accessor.whole("count");
  const bool fits = count > 0 && (picks.empty() ? total == count : picks.back() < total);
  if (!fits || accessor.id<Source::View>("bufferView")) return std::nullopt;
  const Layout layout = layoutOf(accessor);
  std::vector<float> changes;
  std::vector<std::pair<uint32_t, size_t>> order;  // a place, and where its change starts
  forEachChange<float>(source, accessor, layout, picks, [&](size_t at, const float* element) {
    order.emplace_back(at, changes.size());
    changes.insert(changes.end(), element, element + layout.components);
  });
  if (order.empty()) return SparseFloats{{0}, {std::vector<float>(layout.components), layout.components}};
  // The places should rise. Where they do not, the last change to a place counts.
  std::ranges::sort(order);
  SparseFloats sparse{.floats = {.components = layout.components}};
  for (size_t i = 0; i < order.size(); ++i) {
    if (i + 1 < order.size() && order[i + 1].first == order[i].first) continue;
    sparse.places.push_back(order[i].first);
    std::copy_n(&changes[order[i].second], layout.components, std::back_inserter(sparse.floats.values));
  }
  return sparse;
}

std::vector<uint32_t> readIndices(Source& source, const Object& user, std::string_view key) {
  const Object& accessor = source.accessor(user, key);
  bool compressed = false;
  return readAll<uint32_t>(source, accessor, indexLayout(accessor), {}, compressed);
}

void normalise(Floats& floats, uint32_t length) {
  for (size_t at = 0; at < floats.values.size(); at += floats.components) {
    const std::span vector(&floats.values[at], std::min(length, floats.components));
    float squares = 0;
    for (const float value : vector) squares += value * value;
    if (squares == 0) continue;
    for (float& value : vector) value /= std::sqrt(squares);
  }
}

}  // namespace smelt::gltf
