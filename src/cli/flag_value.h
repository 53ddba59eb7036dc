#pragma once

#include <string>
#include <vector>

#include "core/settings.h"

namespace smelt::cli {

template <class... Fields>
bool holdsAny(const Setting& setting) {
  return (std::holds_alternative<Fields>(setting.field) || ...);
}

/// Sets a field from the words that followed its flag. Throws "usage.invalid" if they do not fit.
void applyFlag(const Setting& setting, const std::string& flag, const std::vector<std::string>& words);

/// The help line, with the choices and the default.
std::string helpFor(const Setting& setting);

}  // namespace smelt::cli
