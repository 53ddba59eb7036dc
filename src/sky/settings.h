#pragma once

#include "core/settings.h"

namespace smelt {

enum class SkyLayout : uint8_t { Auto, Panorama, Cross, Faces, Flat };

enum class SkyFormat : uint8_t { Uastc, Bc6h, Both, Copy };

struct SkySettings {
  SkyLayout layout = SkyLayout::Auto;
  SkyFormat format = SkyFormat::Uastc;
  int size = 512;
  int iblSize = 256;
};

Settings declare(SkySettings& settings);

}  // namespace smelt
