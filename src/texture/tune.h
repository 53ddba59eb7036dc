#pragma once
#include <cstdlib>
#define TUNE(name, value)                                                                                       \
  ([] {                                                                                                         \
    static const float v = getenv(#name) ? static_cast<float>(atof(getenv(#name))) : static_cast<float>(value); \
    return v;                                                                                                   \
  }())
#define TUNEI(name, value) static_cast<int>(TUNE(name, value))
