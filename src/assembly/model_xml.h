#pragma once

#include <vector>

#include "core/files.h"
#include "core/report.h"

namespace smelt {

/// One level of detail of a Microsoft Flight Simulator model.
struct XmlLod {
  double minSize = 0;        // the least height on screen, in percent
  std::vector<Path> models;  // the base, then its submodels
};

/// Whether the name is that of a model XML, or of the model.cfg that names one.
bool isModelXml(const Path& path);

/// Whether XML text is that of a model with levels of detail.
bool holdsModelInfo(ByteView xml);

/// All but the levels, such as behaviours and animations, as a JSON list of `{name, attributes, text, children}`.
std::string behavioursOfModelXml(ByteView xml);

/// From the most detailed level on.
std::vector<XmlLod> readModelXml(const Path& path, Files& files, Report& report);

}  // namespace smelt
