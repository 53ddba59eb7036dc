#pragma once

#include "core/files.h"
#include "core/report.h"
#include "model/model.h"

namespace smelt {

namespace obj {

/// What becomes a node.
enum class Parts : uint8_t {
  ObjectsAndGroups,
  Groups,  // as in Unity: "o" is ignored, and a group has one primitive for each material, in the order of their use
};

}  // namespace obj

/// Reads Wavefront OBJ with its MTL files. Units are taken as metres, Y up. `encoding` is that of a file that is not
/// UTF-8.
Model readObj(ByteView bytes, const Path& path, Files& files, Report& report,
              obj::Parts parts = obj::Parts::ObjectsAndGroups, const std::string& encoding = {});

}  // namespace smelt
