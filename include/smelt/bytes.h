#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace smelt {

static_assert(std::endian::native == std::endian::little, "file formats are read and written by memcpy");

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;
/// Immutable bytes that many owners hold without copying.
using SharedBytes = std::shared_ptr<const Bytes>;

inline SharedBytes share(Bytes bytes) { return std::make_shared<const Bytes>(std::move(bytes)); }
inline Bytes copyOf(ByteView bytes) { return {bytes.begin(), bytes.end()}; }
inline std::string_view asText(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
inline ByteView asBytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }

/// The memory of a contiguous range of plain values.
template <class Range>
ByteView bytesOf(const Range& values) {
  return {reinterpret_cast<const uint8_t*>(std::data(values)), std::size(values) * sizeof(*std::data(values))};
}

inline void append(Bytes& out, ByteView bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }

/// Appends a plain value, little-endian.
template <class T>
void appendValue(Bytes& out, const T& value) {
  out.resize(out.size() + sizeof(T));
  std::memcpy(out.data() + out.size() - sizeof(T), &value, sizeof(T));
}

constexpr size_t roundUp(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

}  // namespace smelt
