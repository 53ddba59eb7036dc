// What musl's sources expect of their own C library, when they are compiled against another.
#pragma once

#undef __LITTLE_ENDIAN
#undef __BYTE_ORDER
#define __LITTLE_ENDIAN 1234
#define __BYTE_ORDER __LITTLE_ENDIAN
