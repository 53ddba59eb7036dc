#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/json_fwd.h"
#include "core/report.h"

namespace smelt {

/// An enum field, whose values 0, 1, ... are called by the Setting's `choices`.
struct EnumField {
  template <class E>
    requires std::is_enum_v<E> && (sizeof(E) == 1)
  EnumField(E* field) : index(reinterpret_cast<unsigned char*>(field)) {}

  unsigned char* index;
};

/// Declares one field of an options struct; the field's initial value is the default. Sidecar parsing, flags,
/// the JSON Schema and cache keys all derive from `Settings declare(SomeOptions&)`.
struct Setting {
  using Field =
      std::variant<bool*, int*, int64_t*, double*, std::string*, EnumField, std::optional<int>*, std::optional<double>*,
                   std::optional<std::string>*, std::vector<bool>*, std::vector<double>*, std::vector<std::string>*>;

  /// The key in JSON. Empty for what only the command line takes.
  std::string_view name;
  /// "--max-size N", "-o,--output FILE", a switch ("--flip-y"; "--no-mipmaps" sets false) or a positional ("INPUT").
  /// A value in brackets ("--split [DIR]", "[DIR]") may be left out. Empty for what only JSON takes.
  std::string_view flag;
  Field field;
  std::string_view help;
  /// The range of a number, or of each number in a list.
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  /// The names of an enum's values, the allowed strings, or the one word that stands for an empty list of numbers.
  std::vector<std::string_view> choices = {};
};

using Settings = std::vector<Setting>;

inline Settings operator+(Settings first, const Settings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Sets the field, or throws "settings.invalid", calling the setting `label`.
void applySetting(const Setting& setting, const Json& value, std::string_view label);

/// Applies each key of a JSON object. Unknown keys warn, with the nearest known one. `block` names the object.
void applySettings(const Settings& settings, const Json& object, std::string_view block, Report& report);

/// Warns of each key of `object` that is not in `known`.
void warnOfUnknownKeys(const Json& object, const std::vector<std::string>& known, std::string_view block,
                       Report& report);

/// The current value; null for an unset optional.
Json valueOf(const Setting& setting);

/// An object of the named settings' current values.
Json valuesOf(const Settings& settings);

/// The JSON Schema of that object, with the current values as defaults.
Json schemaOf(const Settings& settings);

}  // namespace smelt
