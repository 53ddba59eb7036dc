#pragma once

#include <optional>
#include <string>
#include <vector>

#include "image/image.h"
#include "platform/error.h"
#include "server/live_project.h"

/// What the inspector shows of an asset, made from the files that ship.
namespace smelt::server {

/// A small WebP of a texture, a model, a sky, or an atlas's first page.
Bytes thumbnailOf(LiveProject& live, const Listing& listing);

/// The doctor's findings on a model's first level.
std::vector<Message> findingsOf(LiveProject& live, const Listing& listing);

/// The model before its hook, its fixes and all compression, as one GLB.
Bytes sourceModelOf(LiveProject& live, const Listing& listing);

/// What the vertices and indices of a shipped GLB take on the GPU.
size_t geometryBytesOf(LiveProject& live, const std::string& file);

/// One mip level of a shipped image.
Image shippedPixels(LiveProject& live, const std::string& file, size_t mip);

/// What a texture's encoder was given for that level; but for level 0, before `maxSize` scaled it down.
/// With `isAsDrawn`, or if it has no encoder, the source's own pixels.
/// Empty if the source is no image file, and not inside a model either.
std::optional<Image> sourcePixels(LiveProject& live, const Listing& listing, size_t mip, bool isAsDrawn);

}  // namespace smelt::server
