#include "core/large_bytes.h"

#include <sys/mman.h>

namespace smelt {

Bytes largeBytes(size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  Bytes bytes;
  bytes.reserve(size);
  void* start = bytes.data();
  size_t length = size;
  if (std::align(kHugePage, kHugePage, start, length)) madvise(start, length / kHugePage * kHugePage, MADV_HUGEPAGE);
  bytes.resize(size);
  return bytes;
}

}  // namespace smelt
