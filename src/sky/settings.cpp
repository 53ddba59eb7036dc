#include "sky/settings.h"

namespace smelt {

Settings declare(SkySettings& it) {
  return {
      {.name = "layout",
       .flag = "--layout NAME",
       .field = &it.layout,
       .help = "How the image covers the sky",
       .choices = {"auto", "panorama", "cross", "faces", "flat"}},
      {.name = "format",
       .flag = "--format NAME",
       .field = &it.format,
       .help = "UASTC HDR for any GPU, or BC6H for desktops",
       .choices = {"uastc", "bc6h", "both", "copy"}},
      {.name = "size",
       .flag = "--size N",
       .field = &it.size,
       .help = "The most texels across a face of the sky",
       .min = 16,
       .max = 4096},
      {.name = "iblSize",
       .flag = "--ibl-size N",
       .field = &it.iblSize,
       .help = "The most texels across a face of the lighting",
       .min = 16,
       .max = 1024},
  };
}

}  // namespace smelt
