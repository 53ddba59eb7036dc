// glibc's math.h declares these names for other functions than musl has under them.
#pragma once

#include <math.h>

#define __sin muslSin
#define __cos muslCos
#define __tan muslTan
#define __sinl muslSinl
#define __cosl muslCosl
#define __tanl muslTanl
