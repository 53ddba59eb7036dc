#pragma once

#include "core/settings.h"

namespace smelt {

enum class FontFormat : uint8_t { Woff2, Copy };

enum class FontAtlasKind : uint8_t { None, Bitmap, Sdf };

struct FontSettings {
  FontFormat format = FontFormat::Woff2;
  std::vector<std::string> ranges;
  std::vector<std::string> textFiles;
  FontAtlasKind atlas = FontAtlasKind::None;
  int size = 32;
  int distanceRange = 8;
  int pageSize = 2048;
};

Settings declare(FontSettings& settings);

}  // namespace smelt
