#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "platform/bytes.h"

namespace smelt {

/// A SHA-256 hash.
struct Digest {
  std::array<uint8_t, 32> bytes{};

  /// The first `digits` hex digits.
  std::string hex(size_t digits = 64) const;
  static std::optional<Digest> fromHex(std::string_view text);

  /// The first eight bytes.
  uint64_t prefix() const {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof(word));
    return word;
  }

  auto operator<=>(const Digest&) const = default;
};

Digest sha256(ByteView bytes);
Digest sha256OfStream(const ByteStream& stream);

/// Hashes a sequence of parts, each with its length, so that no two sequences collide.
Digest sha256Of(std::initializer_list<std::string_view> parts);

}  // namespace smelt

template <>
struct std::hash<smelt::Digest> {
  size_t operator()(const smelt::Digest& digest) const noexcept { return digest.prefix(); }
};
