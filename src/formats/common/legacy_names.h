#pragma once

#include <string>

#include "core/report.h"
#include "model/model.h"

/// Older exporters write names in their machine's code page, and the file does not say which that was.
namespace smelt {

/// UTF-8 comes back as it is, and so does all text if `encoding` is empty. Throws "text.encoding" if the text is
/// not in that encoding either.
std::string fromLegacy(std::string text, const std::string& encoding);

/// UTF-8 comes back as it is. In anything else, each byte past ASCII becomes "%E9" or the like, so that different
/// names stay different.
std::string escapeLegacy(std::string text);

/// Escapes every name in the model, with a warning. An image whose path is not UTF-8 becomes an embedded one.
void escapeLegacyNames(Model& model, Report& report);

}  // namespace smelt
