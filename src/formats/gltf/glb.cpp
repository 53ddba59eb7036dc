#include "formats/gltf/glb.h"

#include <fmt/core.h>

#include "core/byte_reader.h"
#include "formats/gltf/constants.h"

namespace smelt::gltf {

Chunks splitGlb(ByteView bytes, Report& report) {
  ByteReader header(bytes, "gltf");
  header.skip(4);
  if (const auto version = header.read<uint32_t>(); version != 2) {
    throw Error("gltf.version", fmt::format("is GLB version {}, and smelt reads version 2", version),
                "Export it as glTF 2.0.");
  }
  const auto length = header.read<uint32_t>();
  header.seek(0);
  ByteReader reader(header.take(length), "gltf");
  reader.skip(12);
  Chunks chunks;
  do {
    const bool first = reader.position() == 12;
    const auto size = reader.read<uint32_t>();
    const auto type = reader.read<uint32_t>();
    const ByteView data = reader.take(size);
    if (first && type != kJsonChunk) throw Error("gltf.invalid", "the first chunk of the GLB is not JSON");
    if (first) {
      chunks.json = asText(data);
    } else if (type == kBinaryChunk && !chunks.binary) {
      chunks.binary = data;
    } else if (!report.has("gltf.chunk-dropped")) {
      report.warn("gltf.chunk-dropped", fmt::format("a GLB chunk of unknown type {:#x} was dropped", type));
    }
  } while (reader.remaining() >= 8);
  return chunks;
}

Bytes joinGlb(std::string text, const std::vector<ByteView>& pieces) {
  text.resize(roundUp(text.size(), 4), ' ');

  size_t binarySize = 0;
  for (const ByteView piece : pieces) binarySize += piece.size();
  const size_t total = 20 + text.size() + (binarySize ? 8 + binarySize : 0);
  if (total > UINT32_MAX) throw Error("gltf.too-large", "the model needs over 4 GiB, which a GLB cannot hold");
  Bytes glb;
  glb.reserve(total);
  for (const size_t word : {size_t{kGlbMagic}, size_t{2}, total, text.size(), size_t{kJsonChunk}}) {
    appendValue(glb, static_cast<uint32_t>(word));
  }
  append(glb, asBytes(text));
  if (!binarySize) return glb;
  appendValue(glb, static_cast<uint32_t>(binarySize));
  appendValue(glb, kBinaryChunk);
  for (const ByteView piece : pieces) append(glb, piece);
  return glb;
}

}  // namespace smelt::gltf
