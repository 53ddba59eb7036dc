#pragma once

#include "core/json_fwd.h"

namespace pugi {
class xml_node;
}

/// The frames that another packer's sheet lists. Each becomes an object with `name`, `rect` as it lies on the page,
/// `rotated`, `pivot`, `milliseconds` and any `trim`, as a Sprite has them.
namespace smelt {

/// Of Starling's and Sparrow's `TextureAtlas`, or of TexturePacker's generic XML.
Json slicesOfXml(const pugi::xml_node& atlas);

/// Of TexturePacker's `frames`, as an object or as a list. Aseprite's `frameTags` become their `cues`.
Json slicesOfJson(const Json& frames, const Json& tags);

}  // namespace smelt
