#include "cli/flag_value.h"

#include <fmt/format.h>

#include <fast_float/fast_float.h>
#include "core/glob.h"
#include "core/json.h"
#include "core/text.h"
#include "platform/file_system.h"

namespace smelt::cli {
namespace {

// A number where the word is one, and otherwise the word, for applySetting to reject.
Json toNumber(const std::string& word) {
  double number = 0;
  const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(number)) return word;
  return number == std::trunc(number) && std::abs(number) < 9e15 ? Json(static_cast<int64_t>(number)) : Json(number);
}

Json toValue(const Setting& setting, const std::string& flag, const std::vector<std::string>& words) {
  if (holdsAny<bool*>(setting)) return !flag.starts_with("--no-");
  if (holdsAny<std::vector<std::string>*>(setting)) return words;
  const std::string word = words.empty() ? "" : words.back();
  if (holdsAny<std::string*, std::optional<std::string>*, EnumField>(setting)) return word;
  if (!holdsAny<std::vector<double>*>(setting)) return toNumber(word);
  if (!setting.choices.empty() && word == setting.choices[0]) return word;
  Json list = Json::array();
  for (size_t from = 0; from <= word.size();) {
    const size_t comma = std::min(word.find(',', from), word.size());
    list.push_back(toNumber(word.substr(from, comma - from)));
    from = comma + 1;
  }
  return list;
}

// The shells of Windows expand no globs, and those of other systems no `**`. `doctor` has rules of its own.
std::vector<std::string> withGlobsExpanded(const Setting& setting, const std::vector<std::string>& words) {
  const bool isPositional = !setting.flag.starts_with('-');
  if (isPositional ? setting.flag == "ACTION" || setting.flag == "FILES..." : !setting.flag.ends_with(" FILE..."))
    return words;
  std::vector<std::string> paths;
  for (const std::string& word : words) {
    const Path path = word;
    const bool mayBeGlob = path.text().find_first_of("*?[{") != word.npos && !isTaken(path);
    const std::vector<Path> matches = mayBeGlob ? expandGlob(path) : std::vector<Path>();
    if (matches.empty() && mayBeGlob && path.text().find_first_of("*?") != word.npos)
      throw Error("file.missing", "matches no file").in(word);
    if (matches.size() > 1 && !holdsAny<std::vector<std::string>*>(setting))
      throw Error("usage.invalid", fmt::format("matches {} files, and only one is wanted", matches.size())).in(word);
    if (matches.empty()) paths.push_back(path);
    paths.insert(paths.end(), matches.begin(), matches.end());
  }
  return paths;
}

}  // namespace

void applyFlag(const Setting& setting, const std::string& flag, const std::vector<std::string>& given) {
  const std::vector<std::string> words = withGlobsExpanded(setting, given);
  try {
    applySetting(setting, toValue(setting, flag, words), flag);
  } catch (const Error& error) {
    throw Error("usage.invalid", error.message().text);
  }
}

std::string helpFor(const Setting& setting) {
  std::string help(setting.help);
  // A setting's help says what `true` does, as a command, and its flag turns that off.
  if (!setting.name.empty() && setting.flag.starts_with("--no-"))
    help = "Do not " + toLower(help.substr(0, 1)) + help.substr(1);
  if (!setting.choices.empty()) help += fmt::format(" ({})", fmt::join(setting.choices, ", "));
  const Json value = valueOf(setting);
  if (value.is_boolean() || value.empty() || value == "") return help;
  return help + fmt::format(" [{}]", value.is_string() ? value.get<std::string>() : toText(value));
}

}  // namespace smelt::cli
