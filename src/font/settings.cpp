#include "font/settings.h"

namespace smelt {

Settings declare(FontSettings& it) {
  return {
      {.name = "format", .field = &it.format, .help = "What TTF and OTF become", .choices = {"woff2", "copy"}},
      {.name = "ranges", .field = &it.ranges, .help = "Keep only these characters, written as in CSS: U+20-7E"},
      {.name = "textFiles",
       .field = &it.textFiles,
       .help =
           "Keep only the characters of these files, from the font's folder or with a slash from the source folder"},
      {.name = "atlas",
       .field = &it.atlas,
       .help = "Also draw the glyphs onto pages, as pixels or as a distance field",
       .choices = {"none", "bitmap", "sdf"}},
      {.name = "size", .field = &it.size, .help = "The atlas's pixels to the em", .min = 4, .max = 512},
      {.name = "distanceRange",
       .field = &it.distanceRange,
       .help = "The pixels from a field's outside to its inside",
       .min = 4,
       .max = 64},
      {.name = "pageSize",
       .field = &it.pageSize,
       .help = "The most pixels on a side of a page",
       .min = 64,
       .max = 8192},
  };
}

}  // namespace smelt
