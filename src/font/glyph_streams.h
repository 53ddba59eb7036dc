#pragma once

#include "core/byte_reader.h"

namespace smelt {

/// WOFF2's transformed "glyf" table, which keeps each kind of number in a stream of its own so that it packs better.
/// It decodes to a font with long offsets in "loca". Throws "font.*".
Bytes glyphStreamsOf(ByteView glyf, ByteView loca, bool hasLongOffsets, size_t glyphCount);

}  // namespace smelt
