#include "cli/terminal.h"

#include <algorithm>

#include <fmt/core.h>

#include "cli/message_text.h"
#include "cli/metric_text.h"
#include "core/escape.h"
#include "platform/console.h"

namespace smelt::cli {

void printReport(const Report& report, Detail detail) {
  std::vector<Message> messages;
  for (const Message& message : report.messages()) {
    if (detail != Detail::ErrorsOnly || message.severity == Severity::Error) messages.push_back(message);
  }
  const bool folds = detail != Detail::Everything;
  printError(folds ? foldMessages(messages) : listMessages(messages));
  if (detail != Detail::ErrorsOnly) printOutput(renderMetrics(report.metrics(), folds));
}

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && errorStreamIsTerminal()) {}

ProgressBar::~ProgressBar() {
  if (drawn_) printError("\r\033[K");
}

void ProgressBar::operator()(size_t done, size_t total, std::string_view label) {
  constexpr size_t kWidth = 24;
  if (!enabled_) return;
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (drawn_ && now - lastDrawn_ < std::chrono::milliseconds(50)) return;
  drawn_ = true;
  lastDrawn_ = now;
  const std::string filled(std::min(kWidth, kWidth * done / std::max<size_t>(total, 1)), '#');
  const std::string line = fmt::format("[{:<{}}] {}/{} {:.36}", filled, kWidth, done, total, escapeControls(label));
  printError("\r\033[K" + line);
}

}  // namespace smelt::cli
