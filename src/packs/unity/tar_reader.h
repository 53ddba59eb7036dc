#pragma once

#include <optional>
#include <string>

#include "packs/unity/gzip_reader.h"

namespace smelt::unity {

struct TarEntry {
  enum class Kind : uint8_t { File, Folder, Other };

  std::string path;
  Kind kind = Kind::File;
  uint64_t size = 0;
};

/// The entries of a Unity package, in one pass. Each call throws "unity.truncated" or "unity.damaged".
class TarReader {
 public:
  /// Throws "unity.not-a-package" unless the file starts with a tar header.
  explicit TarReader(const Path& path);

  /// Empty after the last.
  std::optional<TarEntry> next();
  /// The next part of the entry; empty at its end.
  std::string_view read();

  /// In the packed file.
  uint64_t position() const { return gzip_.position(); }

 private:
  std::string_view take(size_t size);
  bool takeHeader();
  [[noreturn]] void fail() const;

  GzipReader gzip_;
  Bytes buffer_;
  std::string header_;
  uint64_t unread_ = 0;
  size_t padding_ = 0;
};

}  // namespace smelt::unity
