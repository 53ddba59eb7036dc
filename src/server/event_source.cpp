#include "server/event_source.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "core/json.h"
#include "reports/build_summary.h"
#include "server/live_project.h"

namespace smelt::server {
namespace {

constexpr std::chrono::milliseconds kBetweenProgress(100);

// The entries ride along, so that a game need not fetch the whole manifest for each save.
std::string invalidationOf(const EntryChanges& changes) {
  using enum EntryChange::Kind;
  Json items = Json::array();
  std::vector<std::string_view> entries;
  Json removed = Json::array();
  for (const EntryChange::Kind kind : {Changed, Affected, Removed}) {
    for (const auto& [path, change] : changes) {
      if (change.kind != kind) continue;
      items.push_back({{"path", path}, {"type", change.type}});
      if (kind == Changed) entries.push_back(change.text);
      if (kind == Removed) removed.push_back(path);
    }
  }
  return fmt::format(R"({{"items":{},"entries":[{}],"removed":{}}})", toText(items), fmt::join(entries, ","),
                     toText(removed));
}

bool tellsOfMissingInput(const Message& message) {
  return message.severity == Severity::Warning && message.code.find(".missing") != std::string::npos &&
         !message.code.starts_with("doctor.");
}

Severity liveSeverityOf(const Message& message) {
  return message.code.starts_with("budget.") ? std::min(message.severity, Severity::Warning) : message.severity;
}

}  // namespace

Json toJson(const Message& message) {
  static constexpr std::array kSeverities{"note", "warning", "error"};
  return {{"severity", kSeverities[static_cast<size_t>(liveSeverityOf(message))]},
          {"code", message.code},
          {"path", assetPathOf(message)},
          {"file", message.file},
          {"text", message.text},
          {"advice", message.advice}};
}

void EventSource::progress(size_t done, size_t total, std::string_view name) {
  const auto now = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex_);
  if (lastProgress_ && now - *lastProgress_ < kBetweenProgress) return;
  lastProgress_ = now;
  events_.send("progress", toText({{"done", done}, {"total", total}, {"path", '/' + std::string(name)}}));
}

void EventSource::published(const EntryChanges& changes) {
  if (!changes.empty()) events_.send("invalidate-assets", invalidationOf(changes));
}

void EventSource::settled(const Report& report) {
  Json findings{{"errors", Json::array()}, {"missing", Json::array()}};
  for (const Message& message : report.messages()) {
    if (liveSeverityOf(message) == Severity::Error) {
      findings["errors"].push_back(toJson(message));
    } else if (tellsOfMissingInput(message)) {
      findings["missing"].push_back(toJson(message));
    }
  }
  const std::lock_guard lock(mutex_);
  if (std::exchange(lastErrors_, toText(findings)) != lastErrors_) events_.sendLasting("errors", lastErrors_);
  const bool showedProgress = std::exchange(lastProgress_, std::nullopt).has_value();
  const bool hasNews = std::exchange(lastMessages_, report.messages()) != report.messages() ||
                       countIn(report, "built") + countIn(report, "removed") > 0;
  if (showedProgress || hasNews) events_.send("built", toText({{"baked", bakedPathsOf(report)}}));
}

}  // namespace smelt::server
