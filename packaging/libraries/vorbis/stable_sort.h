/* Takes the place of qsort, whose order of equal items differs between systems. The lists that it gets are short. */
#pragma once

#include <stdlib.h>

static inline void stableSort(void* list, size_t count, size_t size, int (*compare)(const void*, const void*)) {
  char* const first = (char*)list;
  for (size_t i = 1; i < count; ++i) {
    for (char* item = first + i * size; item > first && compare(item - size, item) > 0; item -= size) {
      for (char* byte = item; byte < item + size; ++byte) {
        const char kept = *byte;
        *byte = *(byte - size);
        *(byte - size) = kept;
      }
    }
  }
}

#define qsort stableSort
