// musl's sources include this header, which MinGW does not have.
#pragma once
#ifndef _WIN32
#include_next <features.h>
#endif
