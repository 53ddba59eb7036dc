#pragma once

#include "core/report.h"
#include "formats/fbx/document.h"

namespace smelt::fbx {

/// Names each object that a Model has no place for, and each that comes out otherwise than it looked.
void reportSkipped(const Document& document, Report& report);

}  // namespace smelt::fbx
