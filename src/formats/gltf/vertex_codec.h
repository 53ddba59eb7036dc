#pragma once

#include <optional>

#include "platform/bytes.h"

/// meshopt's codec for attributes, in both versions, and its colour filter, as KHR_meshopt_compression specifies them.
namespace smelt::gltf {

/// A trial only compares sizes, and is not written.
enum class Effort : uint8_t { Trial, Full };

/// `stride` is a multiple of 4, up to 256. Of the many encodings of the data, this picks one that gzip shrinks well.
Bytes encodeAttributes(ByteView elements, size_t stride, int version, Effort effort = Effort::Full);

/// A quick guess at downloadSize of the encoded data, for comparing two forms of it.
size_t estimateAttributes(ByteView elements, size_t stride);

/// Empty if the data is damaged.
std::optional<Bytes> decodeAttributes(ByteView packed, size_t count, size_t stride);

/// Turns RGBA colours of 8 or 16 bits into luma and chroma, and back. Alpha loses its lowest bit.
void applyColorFilter(std::span<uint8_t> elements, size_t stride);
void undoColorFilter(std::span<uint8_t> elements, size_t stride);

/// About how many bytes a download of the data costs. Most servers compress it, but not all.
size_t downloadSize(ByteView bytes);

}  // namespace smelt::gltf
