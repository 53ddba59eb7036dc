#include "formats/unreal/payload.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "core/big_endian.h"
#include "core/limits.h"
#include "core/text.h"
#include "platform/large_bytes.h"
#include "platform/parallel.h"

namespace smelt::unreal {
namespace {

using ContentId = std::array<uint8_t, 20>;

Archive fileAt(const Package& package, uint64_t offset) {
  Archive in(*package.bytes, package);
  in.seek(offset);
  return in;
}

Payload stored(ByteView bytes) { return {Payload::Codec::Stored, bytes.size(), bytes.size(), {bytes}}; }

size_t blockCountOf(const Payload& payload) {
  if (payload.size > limits::kModelBytes) {
    throw Error("unreal.too-large", fmt::format("its data unpacks to {}, and the limit is {}",
                                                formatBytes(static_cast<double>(payload.size)),
                                                formatBytes(static_cast<double>(limits::kModelBytes))));
  }
  constexpr size_t kLargestBlock = 16 << 20;  // the editor writes 128 or 256 KiB
  if (payload.blockSize == 0 || payload.blockSize > kLargestBlock)
    throw damaged("its data has an impossible block size");
  return (payload.size + payload.blockSize - 1) / payload.blockSize;
}

Error unknownCodec(int number) {
  return {"unreal.codec", fmt::format("its data is packed with method {}, which is neither zlib nor Oodle", number)};
}

Payload readChunks(Archive& in) {
  constexpr uint32_t kNamesItsCodec = 0x22222222;
  constexpr size_t kBestZlibRatio = 1032;
  const auto [magic, form] = in.read<std::array<uint32_t, 2>>();
  if (magic != 0x9E2A83C1) throw damaged("its bulk data is not where it should be");
  Payload payload{.codec = Payload::Codec::Zlib, .blockSize = in.read<uint64_t>()};
  if (form == kNamesItsCodec) {
    const auto codec = in.read<uint8_t>();
    if (codec != 2 && codec != 3) throw unknownCodec(codec);
    if (codec == 2) payload.codec = Payload::Codec::Oodle;
  }
  in.skip(8);
  payload.size = in.read<uint64_t>();
  for (const auto& [packed, raw] : in.readArray<std::array<uint64_t, 2>>(blockCountOf(payload))) {
    const size_t expected = std::min(payload.blockSize, payload.size - payload.blocks.size() * payload.blockSize);
    payload.blocks.push_back(in.take(packed));
    if (raw != expected || (payload.codec == Payload::Codec::Zlib && raw / kBestZlibRatio > packed))
      throw damaged("a block of its bulk data has an impossible size");
  }
  return payload;
}

Payload readCompressedBuffer(Archive& in) {
  constexpr size_t kHeaderBytes = 64;
  constexpr int kOodle = 3;
  Archive start = in;
  if (readBigEndian(in, 4) != 0xB7756362) throw damaged("its payload is not where it should be");
  const uint64_t checksum = readBigEndian(in, 4);
  const auto [method, compressor, level, exponent] = in.read<std::array<uint8_t, 4>>();
  const size_t blocks = readBigEndian(in, 4);
  Payload payload{Payload::Codec::Oodle, readBigEndian<uint64_t>(in, 8), uint64_t{1} << std::min<int>(exponent, 63)};
  in.skip(40);
  const ByteView checked = start.take(kHeaderBytes + (method == 0 ? 0 : 4 * blocks)).subspan(8);
  if (libdeflate_crc32(0, checked.data(), checked.size()) != checksum) throw damaged("its payload fails its checksum");
  if (method == 0) return stored(in.take(payload.size));
  if (method != kOodle) throw unknownCodec(method);
  if (blocks != blockCountOf(payload)) throw damaged("its payload has the wrong number of blocks");
  while (payload.blocks.size() < blocks) payload.blocks.push_back(start.take(readBigEndian(in, 4)));
  return payload;
}

Error elsewhere(std::string_view where) {
  return {"unreal.payload-elsewhere", fmt::format("its data is not in the package, but in {}", where),
          "Have the editor put it back (rehydrate the package), or export the asset."};
}

uint64_t findInTrailer(const Package& package, const ContentId& id) {
  Archive in = fileAt(package, package.trailerStart);
  if (in.read<uint64_t>() != 0xD1C43B2E80A5F697) throw damaged("its table of payloads is not where it should be");
  const auto [version, tableBytes] = in.read<std::array<uint32_t, 2>>();
  in.skip(8);
  for (size_t left = in.count(44); left > 0; --left) {
    const bool wanted = in.read<ContentId>() == id;
    const auto offset = in.read<int64_t>();
    in.skip(version >= 2 ? 21 : 16 + version);
    if (wanted && offset < 0) throw elsewhere("a store of virtual assets");
    if (wanted) return static_cast<uint64_t>(package.trailerStart) + tableBytes + offset;
  }
  throw damaged("its table of payloads lacks one that it needs");
}

void inflate(ByteView packed, std::span<uint8_t> raw) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) throw std::bad_alloc();
  if (libdeflate_zlib_decompress(state.get(), packed.data(), packed.size(), raw.data(), raw.size(), nullptr))
    throw damaged("a block of its bulk data does not unpack with zlib");
}

}  // namespace

std::string_view Payload::codecName() const {
  return codec == Codec::Stored ? "stored" : codec == Codec::Zlib ? "zlib" : "Oodle";
}

bool Payload::needsOodle() const {
  uint64_t packed = 0;
  for (const ByteView block : blocks) packed += block.size();
  return codec == Codec::Oodle && packed != size;
}

Bytes Payload::unpack(const Oodle& oodle) const {
  Bytes bytes = largeBytes(size);
  parallelFor(blocks.size(), [&](size_t i) {
    const std::span raw = std::span(bytes).subspan(i * blockSize, std::min(blockSize, size - i * blockSize));
    if (codec == Codec::Zlib) return inflate(blocks[i], raw);
    if (blocks[i].size() != raw.size()) return oodle.decompress(blocks[i], raw);
    std::ranges::copy(blocks[i], raw.begin());  // what does not shrink is stored
  });
  return bytes;
}

Payload readBulkData(Archive& in) {
  constexpr uint32_t kAtEnd = 0x1;
  constexpr uint32_t kCompressed = 0x2;
  constexpr uint32_t kInOtherFile = 0x100;
  constexpr uint32_t kWideSizes = 0x2000;
  constexpr uint32_t kHasPadding = 0x8000;
  constexpr uint32_t kAbsoluteOffset = 0x10000;
  const auto flags = in.read<uint32_t>();
  const auto readSize = [&] { return flags & kWideSizes ? in.read<uint64_t>() : in.read<uint32_t>(); };
  const uint64_t size = readSize();
  const uint64_t sizeOnDisk = readSize();
  const uint64_t offset = in.read<uint64_t>() + (flags & kAbsoluteOffset ? 0 : in.package().bulkStart);
  if (flags & kHasPadding) in.skip(2);
  if (size == 0) return {};
  if (flags & kInOtherFile) throw elsewhere("a .ubulk file");
  Archive data(flags & kAtEnd ? fileAt(in.package(), offset).take(sizeOnDisk) : in.take(sizeOnDisk), in.package());
  return flags & kCompressed ? readChunks(data) : stored(data.take(size));
}

Payload readEditorBulkData(Archive& in) {
  constexpr uint32_t kVirtual = 0x1;
  constexpr uint32_t kInOtherFile = 0x2;
  constexpr uint32_t kInTrailer = 0x200;
  const auto flags = in.read<uint32_t>();
  in.skip(sizeof(Guid));
  const auto id = in.read<ContentId>();
  const auto size = in.read<uint64_t>();
  if (size == 0) return {};
  if (flags & kVirtual) throw elsewhere("a store of virtual assets");
  if (flags & kInOtherFile) throw elsewhere("a .upayload file");
  Archive data = fileAt(in.package(), flags & kInTrailer ? findInTrailer(in.package(), id) : in.read<uint64_t>());
  Payload payload = readCompressedBuffer(data);
  if (payload.size != size) throw damaged("its payload is not of the size that it states");
  return payload;
}

}  // namespace smelt::unreal
