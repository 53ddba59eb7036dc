#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/files.h"
#include "core/report.h"
#include "formats/gltf/object.h"

namespace smelt::gltf {

/// A file being read: its JSON, and the bytes behind its buffer views and URIs.
class Source {
 public:
  Source(ByteView bytes, const Path& path, Files& files, Report& report);
  ~Source();

  const Object& root() const { return root_; }
  Report& report() { return report_; }

  struct View {
    ByteView bytes;
    size_t stride = 0;  // 0 if tightly packed
    bool compressed = false;
  };
  /// The buffer view that `user` names under `key`, decompressed.
  View view(const Object& user, std::string_view key = "bufferView");
  const Object& accessor(const Object& user, std::string_view key) const;

  /// The bytes behind `user`'s URI, or null if no such file exists.
  SharedBytes fetch(const Object& user);

  /// Counts `count` items of `size` bytes against the limit for one model, before they are allocated.
  void spend(size_t count, size_t size);

 private:
  ByteView slice(const Object& view);
  Bytes decompress(const Object& compression);

  Path folder_;
  Files& files_;
  Report& report_;
  std::unique_ptr<Json> json_;
  Object root_;
  std::optional<ByteView> binaryChunk_;
  std::vector<Object> buffers_;
  std::vector<Object> views_;
  std::vector<Object> accessors_;
  std::vector<SharedBytes> bufferBytes_;
  std::vector<SharedBytes> decompressed_;
  size_t spent_ = 0;
};

}  // namespace smelt::gltf
