#include "platform/large_bytes.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <memory>

namespace smelt {
namespace {

void adviseHugePages([[maybe_unused]] void* start, [[maybe_unused]] size_t length) {
#ifdef __linux__
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, start, length)) madvise(start, length / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace

Bytes largeBytes(size_t size) {
  Bytes bytes;
  bytes.reserve(size);
  adviseHugePages(bytes.data(), size);
  bytes.resize(size);
  return bytes;
}

}  // namespace smelt
