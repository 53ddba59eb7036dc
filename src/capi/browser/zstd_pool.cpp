// zstd's bytes differ with and without worker threads, and a browser may have none. This takes the place of its pool,
// and runs each job when it is added.
#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming): the names are zstd's.
extern "C" {

struct ZstdAllocator {
  void* functions[3];
};

void* POOL_create_advanced(size_t, size_t, ZstdAllocator) {
  static char pool;
  return &pool;
}
int POOL_tryAdd(void*, void (*job)(void*), void* argument) {
  job(argument);
  return 1;
}
int POOL_resize(void*, size_t) { return 0; }
size_t POOL_sizeof(const void*) { return 0; }
void POOL_free(void*) {}
}
// NOLINTEND(readability-identifier-naming)
