#pragma once

#include "platform/bytes.h"

namespace smelt {

/// Reserves `size` bytes, and has all threads fetch their pages, as huge ones where the system offers them. Faulting in
/// a large image 4 KiB at a time, on one thread, takes as long as inflating it.
void reserveLarge(Bytes& bytes, size_t size);

/// Zeros, in memory that was reserved in that way.
Bytes largeBytes(size_t size);

}  // namespace smelt
