#pragma once

#include <vector>

#include "core/report.h"
#include "formats/fbx/take.h"

namespace smelt::fbx {

/// The animation stacks of version 7, or the "Takes" section of version 6100. Muted layers are left out and reported.
std::vector<Take> readTakes(const Document& document, Report& report);

/// The frames per second that the scene was authored at.
double frameRate(const Document& document);

}  // namespace smelt::fbx
