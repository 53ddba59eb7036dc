#include <fmt/format.h>

#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/flag_value.h"
#include "cli/request.h"
#include "manuals.h"

namespace smelt::packaging {
namespace {

std::string typeOf(const Setting& setting) {
  if (cli::holdsAny<bool*>(setting)) return "boolean";
  const std::string choices = fmt::format("'{}'", fmt::join(setting.choices, "' | '"));
  const bool isText = cli::holdsAny<std::string*, std::optional<std::string>*, EnumField>(setting);
  std::string type = cli::holdsAny<std::vector<std::string>*>(setting) ? "string | string[]"
                     : cli::holdsAny<std::vector<double>*>(setting)    ? "number | number[]"
                     : isText                                          ? "string"
                                                                       : "number";
  // Text that may also be a number, as in "--twist N|off".
  if (isText &&
      (setting.flag.find(" N") != std::string_view::npos && setting.flag.find(" NAME") == std::string_view::npos))
    type += " | number";
  if (!setting.choices.empty()) type = isText ? choices : type + " | " + choices;
  return setting.flag.starts_with('-') && setting.flag.ends_with(']') ? type + " | boolean" : type;
}

std::string membersOf(const Settings& settings) {
  std::string members;
  for (const Setting& setting : settings) {
    if (setting.flag.empty()) continue;
    std::string help =
        setting.flag.starts_with("--no-") ? fmt::format("If false: {}", cli::helpFor(setting)) : cli::helpFor(setting);
    for (size_t end; (end = help.find("*/")) != help.npos;) help.insert(end + 1, "\\");
    const bool isRequired = !setting.flag.starts_with('-') && !setting.flag.starts_with('[');
    members += fmt::format("  /** {} */\n  {}{}: {};\n", help, cli::optionNameOf(setting), isRequired ? "" : "?",
                           typeOf(setting));
  }
  return members;
}

}  // namespace

std::string optionTypes() {
  cli::CommonOptions common;
  std::string text =
      fmt::format("// Written by smelt_manuals from the declared flags.\n\nexport interface CommonOptions {{\n{}}}\n",
                  membersOf({declare(common)[0]}));
  std::string table;
  for (const cli::CommandEntry& entry : cli::commands()) {
    const std::unique_ptr<cli::Command> command = entry.make();
    const cli::Usage usage = command->usage();
    const std::string type = fmt::format("{:c}{}Options", std::toupper(entry.name[0]), entry.name.substr(1));
    text += fmt::format("\n/** {} */\nexport interface {} extends CommonOptions {{\n{}}}\n", usage.summary, type,
                        membersOf(usage.arguments));
    table += fmt::format("  {}: {};\n", entry.name, type);
  }
  return text + fmt::format("\nexport interface Commands {{\n{}}}\n", table);
}

}  // namespace smelt::packaging
