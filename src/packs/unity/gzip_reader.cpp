#include "packs/unity/gzip_reader.h"

#include <new>

namespace smelt::unity {

GzipReader::GzipReader(const Path& path)
    : file_(File::toRead(path)), packed_(size_t{256} << 10), isGzip_(startsMember()) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
}

GzipReader::~GzipReader() { inflateEnd(&stream_); }

bool GzipReader::startsMember() const { return asText(file_.read(position(), 2)) == "\x1F\x8B"; }

size_t GzipReader::read(std::span<uint8_t> bytes) {
  if (!isGzip_) {
    const size_t count = file_.read(offset_, bytes);
    offset_ += count;
    hasEnded_ = count < bytes.size();
    return count;
  }
  stream_.next_out = bytes.data();
  stream_.avail_out = bytes.size();
  while (stream_.avail_out > 0 && !hasEnded_) {
    if (stream_.avail_in == 0) {
      stream_.next_in = packed_.data();
      offset_ += stream_.avail_in = file_.read(offset_, std::span(packed_));
    }
    const int result = inflate(&stream_, Z_NO_FLUSH);
    // Members may follow each other, and other bytes after the last are padding.
    if (result == Z_OK || (result == Z_STREAM_END && startsMember() && inflateReset(&stream_) == Z_OK)) continue;
    hasEnded_ = true;
    fault_ = result == Z_STREAM_END ? Fault::None : result == Z_BUF_ERROR ? Fault::CutShort : Fault::Damaged;
  }
  return bytes.size() - stream_.avail_out;
}

}  // namespace smelt::unity
