#include "platform/large_bytes.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <algorithm>
#include <memory>

#include "platform/parallel.h"

namespace smelt {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kHugePageBytes = size_t{2} << 20;

#ifdef __linux__
/// For the whole pages in a range. Advice that the kernel does not know costs only speed.
void advise(void* start, size_t length, size_t pageBytes, int advice) {
  if (std::align(pageBytes, pageBytes, start, length)) madvise(start, length / pageBytes * pageBytes, advice);
}

void preferHugePages(uint8_t* start, size_t length) { advise(start, length, kHugePageBytes, MADV_HUGEPAGE); }

void fetchPages(uint8_t* start, size_t length) {
  constexpr int kPopulateWrite = 23;  // older C libraries have no name for it
  advise(start, length, kPageBytes, kPopulateWrite);
}
#else
void preferHugePages(uint8_t*, size_t) {}

void fetchPages(volatile uint8_t* start, size_t length) {
  for (size_t at = 0; at < length; at += kPageBytes) start[at] = 0;
}
#endif

}  // namespace

void reserveLarge(Bytes& bytes, size_t size) {
  constexpr size_t kLeastBytes = 64 * kPageBytes;
  constexpr size_t kPartBytes = 4 * kHugePageBytes;
  bytes.reserve(size);
  if (size < bytes.size() + kLeastBytes) return;
  uint8_t* const start = bytes.data() + bytes.size();
  const size_t length = size - bytes.size();
  preferHugePages(start, length);
  parallelFor((length + kPartBytes - 1) / kPartBytes, [&](size_t part) {
    fetchPages(start + part * kPartBytes, std::min(kPartBytes, length - part * kPartBytes));
  });
}

Bytes largeBytes(size_t size) {
  Bytes bytes;
  reserveLarge(bytes, size);
  bytes.resize(size);
  return bytes;
}

}  // namespace smelt
