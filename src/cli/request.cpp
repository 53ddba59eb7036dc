#include "cli/request.h"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include <atomic>
#include "cli/command.h"
#include "cli/common_options.h"
#include "cli/flag_value.h"
#include "core/json.h"
#include "core/text.h"
#include "platform/console.h"
#include "platform/memory_disk.h"
#include "platform/parallel.h"

namespace smelt::cli {
namespace {

// "--output" for "-o,--output FILE", and "INPUT" for "INPUT...".
std::string longFlagOf(const Setting& setting) {
  std::string_view flag = setting.flag.substr(0, setting.flag.find(' '));
  if (!flag.starts_with('-')) return std::string(trimmed(flag, "[]."));
  flag.remove_prefix(flag.find("--"));
  return std::string(flag.substr(0, flag.find(',')));
}

// The words that a command line would have for the value, or none if it would not have the flag.
std::optional<std::vector<std::string>> wordsOfOption(const Setting& setting, const Json& value) {
  const auto refusal = [&](const char* wanted) {
    return Error("usage.invalid", fmt::format("the option \"{}\" must be {}", optionNameOf(setting), wanted));
  };
  const bool isSwitch = std::holds_alternative<bool*>(setting.field);
  if (value.is_null()) return std::nullopt;
  if (isSwitch && !value.is_boolean()) throw refusal("true or false");
  if (value.is_boolean() && (isSwitch || (setting.flag.starts_with('-') && setting.flag.ends_with(']'))))
    return value != setting.flag.starts_with("--no-") ? std::optional(std::vector<std::string>()) : std::nullopt;
  std::vector<std::string> words;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    if (!item.is_string() && !item.is_number()) throw refusal("text or a number");
    words.push_back(item.is_string() ? item.get<std::string>() : toText(item));
  }
  if (words.empty()) return std::nullopt;
  if (std::holds_alternative<std::vector<double>*>(setting.field)) return {{fmt::format("{}", fmt::join(words, ","))}};
  if (words.size() > 1 && !std::holds_alternative<std::vector<std::string>*>(setting.field)) throw refusal("one value");
  return words;
}

std::unique_ptr<Command> commandNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const CommandEntry& entry : commands()) {
    if (entry.name == name) return entry.make();
    names.emplace_back(entry.name);
  }
  throw Error("usage.invalid", fmt::format("\"{}\" is not a command", name), didYouMean(name, names));
}

Invocation applyOptions(const Settings& settings, const Json& options, std::string_view command) {
  if (!options.is_object()) throw Error("usage.invalid", "the options must be a JSON object");
  std::vector<std::string> names;
  for (const Setting& setting : settings) names.push_back(setting.flag.empty() ? "" : optionNameOf(setting));
  for (const auto& [name, value] : options.items()) {
    if (name.empty() || !std::ranges::count(names, name))
      throw Error("usage.invalid", fmt::format("\"{}\" is not an option of {}", name, command),
                  didYouMean(name, names));
  }
  Invocation invocation{{"--json"}};
  for (size_t i = 0; i < settings.size(); ++i) {
    const Setting& setting = settings[i];
    if (const auto words = wordsOfOption(setting, options.value(names[i], Json()))) {
      applyFlag(setting, *invocation.flags.insert(longFlagOf(setting)).first, *words);
    } else if (!setting.flag.empty() && !setting.flag.starts_with('-') && !setting.flag.starts_with('[')) {
      throw Error("usage.invalid", fmt::format("{} needs the option \"{}\"", command, names[i]));
    }
  }
  return invocation;
}

void printLine(const Json& line) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  printOutput(toText(line) + '\n');
}

}  // namespace

std::string optionNameOf(const Setting& setting) {
  const std::string flag = toLower(longFlagOf(setting));
  std::string name;
  for (size_t i = flag.starts_with("--no-") ? 5 : flag.find_first_not_of('-'); i < flag.size(); ++i)
    name += flag[i] == '-' ? static_cast<char>(std::toupper(flag[++i])) : flag[i];
  return name;
}

void runRequest(std::string_view name, std::string_view options, const Progress& progress, bool mayStay,
                Report& report) {
  report.attempt({}, [&] {
    const std::unique_ptr<Command> command = commandNamed(name);
    CommonOptions common;
    Json parsed;
    if (!ignoringErrors([&] { parsed = parseJson(options); }))
      throw Error("usage.invalid", "the options are not valid JSON");
    Invocation invocation = applyOptions(command->usage().arguments + Settings{declare(common)[0]}, parsed, name);
    if (!mayStay && (name == "serve" || name == "mcp" || invocation.given("--watch")))
      throw Error("usage.invalid", "a server and a watch last as long as their process", "Start the program for them.");
    invocation.progress = progress;
    runWithThreads(common.jobs.value_or(0), [&] { command->run(invocation, report); });
  });
}

void runRequestFile(const Path& file, Report& report) {
  const Json request = inFile(file, [&] { return parseJson(asText(readFile(file))); });
  if (!request.is_object() || !request.value("command", Json()).is_string())
    throw Error("usage.invalid", "must be an object with a \"command\"").in(file);
  // A line for each thousandth is enough for any bar.
  std::atomic<uint64_t> told = UINT64_MAX;
  const Progress progress = [&](size_t done, size_t total, std::string_view label) {
    const uint64_t thousandths = uint64_t{1000} * done / std::max<size_t>(total, 1);
    if (told.exchange(thousandths) == thousandths) return;
    printLine({{"progress", {{"done", done}, {"total", total}, {"label", label}}}});
  };
  const auto run = [&](bool mayStay) {
    runRequest(request["command"].get<std::string>(), toText(request.value("options", Json::object())), progress,
               mayStay, report);
  };
  if (!request.contains("files")) return run(true);

  // The command sees only these files. They lie beside the request under numbers, as will those that it writes.
  MemoryDisk disk;
  size_t count = 0;
  const auto nextFile = [&] { return file.parent() / std::to_string(count++); };
  for (const Json& name : request["files"])
    disk.add(name.get<std::string>(), [bytes = readFile(nextFile())]() mutable { return std::move(bytes); });
  runOnDisk(disk, [&] { run(false); });
  disk.forEachWritten([&](const std::string& name, ByteView bytes) {
    printLine({{"written", name}, {"number", count}});
    writeFile(nextFile(), bytes);
  });
}

int exitStatusOf(const Report& report) {
  const auto blamesUsage = [](const Message& message) { return message.code.starts_with("usage."); };
  return std::ranges::any_of(report.messages(), blamesUsage) ? 2 : report.failed();
}

}  // namespace smelt::cli
