#include "support/fbx_writer.h"

#include <libdeflate.h>

namespace smelt::test {

using namespace std::string_view_literals;

FbxWriter::FbxWriter(int version, bool deflate) : version_(version), deflate_(deflate) {
  append(out_, asBytes("Kaydara FBX Binary  \0\x1A\0"sv));
  appendValue<int32_t>(out_, version);
}

void FbxWriter::patch(size_t field, size_t value) {
  std::memcpy(&out_[open_.back().start + field * fieldSize()], &value, fieldSize());
}

void FbxWriter::endValues() {
  if (open_.empty() || open_.back().hasChildren) return;
  patch(1, open_.back().valueCount);
  patch(2, out_.size() - open_.back().valuesStart);
}

void FbxWriter::begin(std::string_view name) {
  endValues();
  if (!open_.empty()) open_.back().hasChildren = true;
  const size_t start = out_.size();
  out_.resize(start + 3 * fieldSize());
  out_.push_back(static_cast<uint8_t>(name.size()));
  append(out_, asBytes(name));
  open_.push_back({start, out_.size()});
}

FbxWriter& FbxWriter::close() {
  endValues();
  // Other readers want the closing record in every section and object, even an empty one.
  if (open_.back().hasChildren || open_.back().valueCount == 0 || (open_.size() == 2 && open_.back().valueCount == 3)) {
    out_.resize(out_.size() + 3 * fieldSize() + 1);
  }
  patch(0, out_.size());
  open_.pop_back();
  return *this;
}

void FbxWriter::beginValue(char type) {
  ++open_.back().valueCount;
  out_.push_back(type);
}

void FbxWriter::addSized(char type, ByteView bytes) {
  addPlain(type, static_cast<uint32_t>(bytes.size()));
  append(out_, bytes);
}

void FbxWriter::addArray(char type, size_t count, ByteView bytes) {
  Bytes deflated;
  if (deflate_) {
    libdeflate_compressor* compressor = libdeflate_alloc_compressor(1);
    deflated.resize(libdeflate_zlib_compress_bound(compressor, bytes.size()));
    deflated.resize(libdeflate_zlib_compress(compressor, bytes.data(), bytes.size(), deflated.data(), deflated.size()));
    libdeflate_free_compressor(compressor);
    bytes = deflated;
  }
  addPlain(type, static_cast<uint32_t>(count));
  appendValue<uint32_t>(out_, deflate_);
  appendValue(out_, static_cast<uint32_t>(bytes.size()));
  append(out_, bytes);
}

void FbxWriter::addFileId() {
  leaf("FileId", copyOf(asBytes("\x28\xB3\x2A\xEB\xB6\x24\xCC\xC2\xBF\xC8\xB0\x2A\xA9\x2B\xFC\xF1")));
  leaf("CreationTime", "1970-01-01 10:00:00:000");
}

Bytes FbxWriter::finish() {
  out_.resize(out_.size() + 3 * fieldSize() + 1);
  append(out_, asBytes("\xFA\xBC\xAB\x09\xD0\xC8\xD4\x66\xB1\x76\xFB\x83\x1C\xF7\x26\x7E"));
  out_.resize(roundUp(out_.size() + 5, 16));
  appendValue<int32_t>(out_, version_);
  out_.resize(out_.size() + 120);
  append(out_, asBytes("\xF8\x5A\x8C\x6A\xDE\xF5\xD9\x7E\xEC\xE9\x0C\xE3\x75\x8F\x29\x0B"));
  return std::move(out_);
}

}  // namespace smelt::test
