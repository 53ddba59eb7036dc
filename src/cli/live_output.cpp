#include "cli/live_output.h"

#include <set>

#include <fmt/core.h>

#include "core/report_json.h"
#include "core/text.h"
#include "platform/console.h"
#include "platform/interrupts.h"
#include "reports/build_summary.h"

namespace smelt::cli {
namespace {

std::string summaryOf(const Report& report) {
  if (!findMetric(report.metrics(), "baked")) return "stopped, and the last good files stay";
  std::vector<std::string> names;
  for (const std::string& path : bakedPathsOf(report)) names.push_back(path.substr(1));
  std::string text = names.empty() ? "baked nothing" : "baked " + listNames(names, 4);
  for (const char* name : {"cached", "failed", "removed"}) {
    if (countIn(report, name) > 0) text += fmt::format("; {} {}", countIn(report, name), name);
  }
  return text;
}

}  // namespace

LiveOutput::LiveOutput(const Invocation& invocation)
    : json_(invocation.given("--json")),
      detail_(detailFor(invocation.given("--quiet"), invocation.given("--verbose"))) {
  letWritesDelayInterrupts(true);
}

Progress LiveOutput::progress() {
  return [this](size_t done, size_t total, std::string_view label) {
    const std::lock_guard lock(mutex_);
    if (!bar_) bar_.emplace(detail_ != Detail::ErrorsOnly);
    (*bar_)(done, total, label);
  };
}

void LiveOutput::print(const Report& report) {
  // A program that reads these lines must not be left with half of one.
  const InterruptDelay delay;
  if (json_) {
    printOutput(renderJson(report));
  } else {
    printReport(report, detail_);
  }
}

void LiveOutput::printBuild(const Report& report) {
  const std::lock_guard lock(mutex_);
  bar_.reset();
  if (shown_ == report.messages() && countIn(report, "built") + countIn(report, "removed") == 0) return;
  std::set<std::string> old;
  for (const Message& message : shown_.value_or(std::vector<Message>())) old.insert(describe(message));
  shown_ = report.messages();
  Report changes;
  for (const Message& message : report.messages()) {
    if (!old.contains(describe(message))) changes.add(message);
  }
  changes.set("build", summaryOf(report));
  print(json_ ? report : changes);
}

}  // namespace smelt::cli
