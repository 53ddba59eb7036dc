#pragma once

#include "core/files.h"
#include "core/report.h"

namespace smelt {

/// Reports what an image, a sound or a font holds. Returns false, having read nothing, for any other type of file.
bool probeMedia(const Path& file, Files& files, Report& report);

}  // namespace smelt
