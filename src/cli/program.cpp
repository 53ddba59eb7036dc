#include <algorithm>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/flag_value.h"
#include "cli/request.h"
#include "cli/terminal.h"
#include "core/report_json.h"
#include "core/text.h"
#include "core/version.h"
#include "platform/console.h"
#include "platform/interrupts.h"
#include "platform/parallel.h"

namespace smelt::cli {
namespace {

constexpr int kBadUsage = 2;

struct Subcommand {
  std::unique_ptr<Command> command;
  CLI::App* parser = nullptr;
  std::vector<std::pair<Setting, CLI::Option*>> options;
};

CLI::Option* addOption(CLI::App& parser, const Setting& setting) {
  const std::string flag(setting.flag);
  if (std::holds_alternative<bool*>(setting.field)) return parser.add_flag(flag)->description(helpFor(setting));

  const bool positional = !flag.starts_with('-');
  const bool mayOmit = flag.ends_with(']');
  const bool many = std::holds_alternative<std::vector<std::string>*>(setting.field);
  const size_t space = std::min(flag.find(' '), flag.size());
  std::string name = flag.substr(0, space);
  if (positional) std::erase_if(name, [](char c) { return c == '[' || c == ']' || c == '.'; });

  CLI::Option* option = parser.add_option(name)->description(helpFor(setting));
  option->option_text(positional ? " " : flag.substr(std::min(space + 1, flag.size())));
  if (!positional) option->type_name(option->get_option_text());  // for the error when it is missing
  option->expected(mayOmit && !positional ? 0 : 1, many ? CLI::detail::expected_max_vector_size : 1);
  if (many) option->allow_extra_args()->take_all();
  if (positional && !mayOmit) option->required();
  return option;
}

Subcommand addCommand(CLI::App& app, const CommandEntry& entry, CommonOptions& common) {
  Subcommand added{entry.make()};
  const Usage usage = added.command->usage();
  added.parser = app.add_subcommand(std::string(entry.name), std::string(usage.summary))->group("Commands");
  for (const Setting& setting : usage.arguments + declare(common)) {
    if (!setting.flag.empty()) added.options.emplace_back(setting, addOption(*added.parser, setting));
  }
  std::string footer = "Examples:";
  for (const std::string_view example : usage.examples) (footer += "\n  ") += example;
  added.parser->footer(footer);
  return added;
}

void run(const Subcommand& chosen, const CommonOptions& common, Report& report) {
  Invocation invocation;
  for (const auto& [setting, option] : chosen.options) {
    if (option->count() == 0) continue;
    invocation.flags.insert(option->get_name());
    applyFlag(setting, option->get_name(), option->results());
  }
  ProgressBar bar(!common.quiet);
  invocation.progress = std::ref(bar);
  runWithThreads(common.jobs.value_or(0), [&] { chosen.command->run(invocation, report); });
}

// CLI11 says only that a word was not expected. This says what the word is not, and what was probably meant.
Error usageError(const CLI::ParseError& error, const std::vector<Subcommand>& subcommands, const CLI::App& app) {
  const std::vector<std::string> unknown = app.remaining(true);
  std::vector<std::string> known;
  if (subcommands.size() > 1) {
    const std::string help = "See `smelt --help`.";
    if (unknown.empty() || unknown[0].starts_with('-')) return {"usage.invalid", error.what(), help};
    for (const Subcommand& each : subcommands) known.push_back(each.parser->get_name());
    return {"usage.invalid", "\"" + unknown[0] + "\" is not a command", didYouMean(unknown[0], known, help)};
  }
  const std::string command = "smelt " + subcommands[0].parser->get_name();
  const std::string help = "See `" + command + " --help`.";
  for (const auto& [setting, option] : subcommands[0].options) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const std::string& word : unknown) {
    const std::string flag = word.substr(0, word.find('='));
    if (flag.starts_with("--") && flag != "--")
      return {"usage.invalid", flag + " is not an option of `" + command + "`", didYouMean(flag, known, help)};
  }
  return {"usage.invalid", error.what(), help};
}

}  // namespace

int runProgram(int argc, const char* const* argv) {
  const std::vector<std::string> words = programArguments(argc, argv);
  letWritesDelayInterrupts();
  Report report;
  if (words.size() == 2 && words[0] == "--request") {
    report.attempt({}, [&] { runRequestFile(words[1], report); });
    printOutput(renderJson(report));
    return exitStatusOf(report);
  }

  CommonOptions common;
  CLI::App app(std::string(kTagline), "smelt");
  app.set_version_flag("--version", "smelt " + std::string(version()));
  app.allow_windows_style_options(false);
  app.require_subcommand(0, 1);

  // Setting up only the command that is asked for keeps start-up short.
  std::vector<CommandEntry> entries = commands();
  const auto asked = std::ranges::find(entries, words.empty() ? std::string_view() : words[0], &CommandEntry::name);
  if (asked != entries.end()) entries = {*asked};
  std::vector<Subcommand> subcommands;
  for (const CommandEntry& entry : entries) subcommands.push_back(addCommand(app, entry, common));

  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
    const auto chosen = std::ranges::find_if(subcommands, [](const Subcommand& each) { return each.parser->parsed(); });
    if (chosen == subcommands.end()) {
      printError(app.help());
      return kBadUsage;
    }
    report.attempt({}, [&] { run(*chosen, common, report); });
  } catch (const CLI::Success& success) {
    std::ostringstream text;
    app.exit(success, text);
    printOutput(text.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    report.add(usageError(error, subcommands, app).message());
  }

  if (std::ranges::count(words, "--json")) {
    printOutput(renderJson(report));
  } else {
    printReport(report, detailFor(common.quiet, common.verbose));
  }
  return exitStatusOf(report);
}

}  // namespace smelt::cli
