#pragma once

#include <zlib.h>

#include "platform/file.h"

namespace smelt::unity {

/// Inflates a file piece by piece, and checks its checksums. A file that is no gzip comes as it is.
class GzipReader {
 public:
  enum class Fault : uint8_t { None, CutShort, Damaged };

  explicit GzipReader(const Path& path);
  GzipReader(const GzipReader&) = delete;
  ~GzipReader();

  /// Fills `bytes`, unless the end or a fault comes first. Returns how many it gave.
  size_t read(std::span<uint8_t> bytes);

  uint64_t position() const { return offset_ - stream_.avail_in; }
  bool hasEnded() const { return hasEnded_; }
  Fault fault() const { return fault_; }

 private:
  bool startsMember() const;

  File file_;
  Bytes packed_;
  z_stream stream_{};
  uint64_t offset_ = 0;
  bool isGzip_;
  bool hasEnded_ = false;
  Fault fault_ = Fault::None;
};

}  // namespace smelt::unity
