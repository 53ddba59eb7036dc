#pragma once

#include <map>

#include "core/byte_reader.h"

namespace smelt {

/// By their tags.
using FontTables = std::map<std::string_view, ByteView>;

/// Throws "font.*" unless the tables that every font needs are there, and all are whole.
FontTables tablesOfFont(ByteView bytes);

inline uint32_t takeBigEndian(ByteReader& reader, size_t size) {
  uint32_t value = 0;
  for (const uint8_t byte : reader.take(size)) value = value << 8 | byte;
  return value;
}

inline void putBigEndian(Bytes& bytes, size_t value, int size) {
  while (size-- > 0) bytes.push_back(static_cast<uint8_t>(value >> (8 * size)));
}

}  // namespace smelt
