#pragma once

#include "formats/fbx/curve.h"
#include "formats/fbx/document.h"

namespace smelt::fbx {

/// How many units of the file's times make a second.
double ticksPerSecond(const Document& document);

/// Reads an "AnimationCurve" object, or a "Channel" of version 6100. A curve that never changes keeps only its ends.
Curve readCurve(const Document& document, const Record& record);

}  // namespace smelt::fbx
