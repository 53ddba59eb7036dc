#pragma once

#include <cstdint>

#include "core/byte_reader.h"

namespace smelt {

/// The next `size` bytes as one number, the most significant first.
template <class Number = uint32_t>
Number readBigEndian(ByteReader& reader, size_t size) {
  Number value = 0;
  for (const uint8_t byte : reader.take(size)) value = value << 8 | byte;
  return value;
}

}  // namespace smelt
