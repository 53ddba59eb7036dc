// smelt_manuals DIR: writes the man page, the shell completions, the types of the options and the settings' schema.
#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/flag_value.h"
#include "manuals.h"
#include "platform/file_system.h"

namespace smelt::packaging {
namespace {

std::vector<Flag> flagsOf(const Settings& settings) {
  std::vector<Flag> flags;
  for (const Setting& setting : settings) {
    std::string_view rest = setting.flag;
    if (rest.empty()) continue;
    Flag& flag = flags.emplace_back(
        Flag{.help = cli::helpFor(setting), .choices = {setting.choices.begin(), setting.choices.end()}});
    while (rest.starts_with('-')) {
      const size_t end = std::min(rest.find_first_of(", "), rest.size());
      flag.names.emplace_back(rest.substr(0, end));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    flag.value = rest;
  }
  return flags;
}

Program describeProgram() {
  cli::CommonOptions common;
  Program program{.common = flagsOf(declare(common))};
  program.common.push_back({{"-h", "--help"}, "", "Print the flags and examples"});
  for (const cli::CommandEntry& entry : cli::commands()) {
    const std::unique_ptr<cli::Command> command = entry.make();
    const cli::Usage usage = command->usage();
    program.commands.push_back({std::string(entry.name),
                                std::string(usage.summary),
                                flagsOf(usage.arguments),
                                {usage.examples.begin(), usage.examples.end()}});
  }
  return program;
}

}  // namespace
}  // namespace smelt::packaging

int main(int argc, char** argv) {
  using namespace smelt;
  using namespace packaging;
  if (argc != 2) return 2;
  const Path folder = argv[1];
  const Program program = describeProgram();
  writeFile(folder / "smelt.1", asBytes(manPage(program)));
  writeFile(folder / "smelt.bash", asBytes(bashCompletion(program)));
  writeFile(folder / "_smelt", asBytes(zshCompletion(program)));
  writeFile(folder / "smelt.fish", asBytes(fishCompletion(program)));
  writeFile(folder / "options.ts", asBytes(optionTypes()));
  writeFile(folder / "settings.schema.json", asBytes(settingsSchema()));
}
