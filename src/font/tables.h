#pragma once

#include <map>

#include "core/big_endian.h"

namespace smelt {

/// By their tags.
using FontTables = std::map<std::string_view, ByteView>;

/// Throws "font.*" unless the tables that every font needs are there, and all are whole.
FontTables tablesOfFont(ByteView bytes);

inline void putBigEndian(Bytes& bytes, size_t value, int size) {
  while (size-- > 0) bytes.push_back(static_cast<uint8_t>(value >> (8 * size)));
}

}  // namespace smelt
