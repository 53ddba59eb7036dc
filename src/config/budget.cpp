#include "config/budget.h"

#include <cmath>

#include <fmt/core.h>

#include <fast_float/fast_float.h>
#include "core/json.h"
#include "core/text.h"
#include "platform/path.h"

namespace smelt {
namespace {

// "1.5 MB" becomes its number of bytes, and anything else stays as it is.
Json inBytes(const Json& value) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"b", 1}, {"kb", 1e3}, {"mb", 1e6}, {"gb", 1e9}, {"kib", 1 << 10}, {"mib", 1 << 20}, {"gib", 1 << 30}};
  if (!value.is_string()) return value;
  const std::string text = toLower(value.get<std::string>());
  double number = 0;
  const char* rest = fast_float::from_chars(text.data(), text.data() + text.size(), number).ptr;
  for (const auto& [unit, bytes] : kUnits) {
    if (rest != text.data() && trimmed(rest, " ") == unit) return std::round(number * bytes);
  }
  throw Error("settings.invalid", fmt::format("the budget {:.60} is not a size", toText(value)),
              "Write a number of bytes, or text such as \"500 kB\" or \"1.5 MB\".");
}

}  // namespace

Settings declare(Budget& budget) {
  return {{.name = "match", .field = &budget.match, .help = "A glob of the assets"},
          {.name = "profile", .field = &budget.profile, .help = "The one profile that it holds for"},
          {.name = "maxTotalBytes", .field = &budget.maxTotalBytes, .help = "For all of them", .min = 0, .max = 1e15},
          {.name = "maxBytes", .field = &budget.maxBytes, .help = "For each, with its textures", .min = 0, .max = 1e15},
          {.name = "maxTriangles", .field = &budget.maxTriangles, .help = "For each model's first level", .min = 0},
          {.name = "maxSize", .field = &budget.maxSize, .help = "For each image's longer side, in pixels", .min = 0}};
}

std::vector<Budget> readBudgets(const Json& list, std::string_view profile, Report& report) {
  if (!list.is_array()) throw Error("settings.invalid", "\"budgets\" must be a list of objects");
  std::vector<Budget> budgets;
  for (Json item : list) {
    for (const char* key : {"maxBytes", "maxTotalBytes"}) {
      if (item.contains(key)) item[key] = inBytes(item[key]);
    }
    Budget budget;
    applySettings(declare(budget), item, "budgets", report);
    budget.match = toNfc(withForwardSlashes(budget.match));
    if (!budget.profile || *budget.profile == profile) budgets.push_back(std::move(budget));
  }
  return budgets;
}

}  // namespace smelt
