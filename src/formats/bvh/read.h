#pragma once

#include "core/report.h"
#include "model/model.h"
#include "platform/bytes.h"

namespace smelt {

/// Reads a BVH capture as nodes and one unnamed clip with a key for every frame. An "End Site" becomes "<joint>_end".
/// The format has no unit: a skeleton over 5 units long is taken as centimetres, and a smaller one as metres.
Model readBvh(ByteView bytes, Report& report, const std::string& encoding = {});

}  // namespace smelt
