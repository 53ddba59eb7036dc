#include "core/settings.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/json.h"
#include "core/text.h"

namespace smelt {
namespace {

template <class T>
constexpr bool kIsOptional = false;
template <class T>
constexpr bool kIsOptional<std::optional<T>> = true;
template <class T>
constexpr bool kIsList = false;
template <class T>
constexpr bool kIsList<std::vector<T>> = true;

// Turns JSON into a field's type, or says what was expected.
struct Reader {
  const Setting& setting;
  std::string_view label;

  [[noreturn]] void reject(const Json& value, const std::string& expected) const {
    throw Error("settings.invalid", fmt::format("{} is {:.60}, but must be {}", label, toText(value), expected));
  }

  size_t choice(const Json& value) const {
    const auto& choices = setting.choices;
    const auto found = std::ranges::find(choices, value.is_string() ? value.get<std::string>() : toText(value));
    if (found == choices.end()) reject(value, fmt::format("one of {}", fmt::join(choices, ", ")));
    return found - choices.begin();
  }

  template <class T>
  T number(const Json& value) const {
    constexpr bool kWhole = std::is_integral_v<T>;
    const double most = std::is_same_v<T, int> ? 2e9 : kWhole ? 9e15 : 1e30;
    const double given = value.is_number() ? value.get<double>() : NAN;
    const bool inRange = given >= std::max(setting.min, -most) && given <= std::min(setting.max, most);
    if (inRange && (!kWhole || given == std::trunc(given))) return static_cast<T>(given);
    std::string expected = kWhole ? "a whole number" : "a number";
    if (std::isfinite(setting.min)) expected += fmt::format(" from {}", setting.min);
    if (std::isfinite(setting.max)) expected += fmt::format(" up to {}", setting.max);
    if (std::holds_alternative<std::optional<double>*>(setting.field) && !setting.choices.empty())
      expected += fmt::format(", or {}", setting.choices[0]);
    reject(value, expected);
  }

  template <class T>
  T read(const Json& value) const {
    if constexpr (kIsOptional<T>) {
      const bool isWord =
          std::is_same_v<T, std::optional<double>> && !setting.choices.empty() && value == setting.choices[0];
      return value.is_null() || isWord ? T() : T(read<typename T::value_type>(value));
    } else if constexpr (kIsList<T>) {
      const bool hasWord = std::is_same_v<T, std::vector<double>> && !setting.choices.empty();
      if (hasWord && value == setting.choices[0]) return {};
      if (!value.is_array()) reject(value, hasWord ? fmt::format("a list or \"{}\"", setting.choices[0]) : "a list");
      T items;
      for (const Json& item : value) items.push_back(read<typename T::value_type>(item));
      return items;
    } else if constexpr (std::is_same_v<T, bool>) {
      if (!value.is_boolean()) reject(value, "true or false");
      return value.get<bool>();
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (!setting.choices.empty()) return std::string(setting.choices[choice(value)]);
      if (!value.is_string()) reject(value, "text");
      return value.get<std::string>();
    } else {
      return number<T>(value);
    }
  }

  void operator()(EnumField field, const Json& value) const { *field.index = choice(value); }
  template <class T>
  void operator()(T* field, const Json& value) const {
    *field = read<T>(value);
  }
};

template <class T>
Json schemaOfType(const Setting& setting) {
  if constexpr (kIsOptional<T>) {
    Json own = schemaOfType<typename T::value_type>(setting);
    if (!std::is_same_v<T, std::optional<double>> || setting.choices.empty()) return own;
    return {{"anyOf", Json::array({own, Json{{"enum", setting.choices}}})}};
  } else if constexpr (kIsList<T>) {
    Json list{{"type", "array"}, {"items", schemaOfType<typename T::value_type>(setting)}};
    if (!std::is_same_v<T, std::vector<double>> || setting.choices.empty()) return list;
    return {{"anyOf", Json::array({list, Json{{"enum", setting.choices}}})}};
  } else if constexpr (std::is_same_v<T, bool>) {
    return {{"type", "boolean"}};
  } else if constexpr (std::is_arithmetic_v<T>) {
    Json schema{{"type", std::is_integral_v<T> ? "integer" : "number"}};
    if (std::isfinite(setting.min)) schema["minimum"] = shortFloat(static_cast<float>(setting.min));
    if (std::isfinite(setting.max)) schema["maximum"] = shortFloat(static_cast<float>(setting.max));
    return schema;
  } else {
    return setting.choices.empty() ? Json{{"type", "string"}} : Json{{"enum", setting.choices}};
  }
}

std::string qualified(std::string_view block, std::string_view key) {
  return block.empty() ? fmt::format("\"{}\"", key) : fmt::format("\"{}.{}\"", block, key);
}

}  // namespace

void applySetting(const Setting& setting, const Json& value, std::string_view label) {
  std::visit([&](auto field) { Reader{setting, label}(field, value); }, setting.field);
}

void applySettings(const Settings& settings, const Json& object, std::string_view block, Report& report) {
  if (!object.is_object()) {
    throw Error("settings.invalid", fmt::format("\"{}\" is {:.60}, but must be an object", block, toText(object)));
  }
  std::vector<std::string> known;
  for (const Setting& setting : settings) {
    if (setting.name.empty()) continue;
    known.emplace_back(setting.name);
    const auto value = object.find(setting.name);
    if (value != object.end()) applySetting(setting, *value, qualified(block, setting.name));
  }
  warnOfUnknownKeys(object, known, block, report);
}

void warnOfUnknownKeys(const Json& object, const std::vector<std::string>& known, std::string_view block,
                       Report& report) {
  for (const auto& item : object.items()) {
    if (std::ranges::count(known, item.key())) continue;
    report.warn("settings.unknown-key", qualified(block, item.key()) + " is not a setting, and has no effect",
                didYouMean(item.key(), known));
  }
}

Json valueOf(const Setting& setting) {
  return std::visit(
      [&]<class Field>(Field field) -> Json {
        if constexpr (std::is_same_v<Field, EnumField>) {
          return setting.choices.at(*field.index);
        } else if constexpr (std::is_same_v<Field, std::optional<double>*>) {
          return *field ? Json(**field) : setting.choices.empty() ? Json() : Json(setting.choices[0]);
        } else if constexpr (kIsOptional<std::remove_pointer_t<Field>>) {
          return *field ? Json(**field) : Json();
        } else if constexpr (std::is_same_v<Field, std::vector<double>*>) {
          return field->empty() && !setting.choices.empty() ? Json(setting.choices[0]) : Json(*field);
        } else {
          return *field;
        }
      },
      setting.field);
}

Json valuesOf(const Settings& settings) {
  Json object = Json::object();
  for (const Setting& setting : settings) {
    if (setting.name.empty()) continue;
    if (Json value = valueOf(setting); !value.is_null()) object[setting.name] = std::move(value);
  }
  return object;
}

Json schemaOf(const Settings& settings) {
  Json properties = Json::object();
  for (const Setting& setting : settings) {
    if (setting.name.empty()) continue;
    Json schema = std::visit([&]<class Field>(Field) { return schemaOfType<std::remove_pointer_t<Field>>(setting); },
                             setting.field);
    schema["description"] = setting.help;
    if (Json value = valueOf(setting); !value.is_null()) schema["default"] = std::move(value);
    properties[setting.name] = std::move(schema);
  }
  return {{"type", "object"}, {"properties", std::move(properties)}};
}

}  // namespace smelt
