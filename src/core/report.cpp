#include "core/report.h"

#include <algorithm>
#include <new>

#include <fast_float/fast_float.h>
#include <fmt/core.h>

namespace smelt {
namespace {

// The double that prints as the float does, so that 0.4f is reported as 0.4.
double widen(float number) {
  const std::string text = fmt::format("{}", number);
  double wide = number;
  fast_float::from_chars(text.data(), text.data() + text.size(), wide);
  return wide;
}

}  // namespace

Metric::Metric(bool flag) : value(flag) {}
Metric::Metric(float number) : value(widen(number)) {}
Metric::Metric(double number) : value(number) {}
Metric::Metric(const char* text) : value(std::string(text)) {}
Metric::Metric(std::string_view text) : value(std::string(text)) {}
Metric::Metric(std::string text) : value(std::move(text)) {}
Metric::Metric(MetricList list) : value(std::move(list)) {}
Metric::Metric(Metrics record) : value(std::move(record)) {}
Metric::Metric(const Metric&) = default;
Metric::Metric(Metric&&) noexcept = default;
Metric& Metric::operator=(const Metric&) = default;
Metric& Metric::operator=(Metric&&) noexcept = default;
Metric::~Metric() = default;

const Metric* findMetric(const Metrics& metrics, std::string_view name) {
  const auto found = std::ranges::find(metrics, name, &Metrics::value_type::first);
  return found == metrics.end() ? nullptr : &found->second;
}

void Report::note(std::string code, std::string text, std::string advice) {
  add({Severity::Note, std::move(code), {}, std::move(text), std::move(advice)});
}

void Report::warn(std::string code, std::string text, std::string advice) {
  add({Severity::Warning, std::move(code), {}, std::move(text), std::move(advice)});
}

void Report::add(Message message) { messages_.push_back(std::move(message)); }

bool Report::attempt(const std::string& file, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    add(error.in(file).message());
  } catch (const std::bad_alloc&) {
    add({Severity::Error, "system.memory", file, "ran out of memory", "Try fewer jobs at once, with -j."});
  } catch (const std::exception& error) {
    add({Severity::Error, "internal", file, error.what(), "This is a fault in smelt. Please report it."});
  }
  return false;
}

bool ignoringErrors(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Report::addMessages(const Report& other, const std::string& file) {
  for (Message message : other.messages_) {
    if (message.file.empty()) message.file = file;
    add(std::move(message));
  }
}

void Report::set(std::string name, Metric metric) {
  const auto found = std::ranges::find(metrics_, name, &Metrics::value_type::first);
  if (found == metrics_.end()) {
    metrics_.emplace_back(std::move(name), std::move(metric));
  } else {
    found->second = std::move(metric);
  }
}

void Report::append(std::string name, Metric item) {
  auto found = std::ranges::find(metrics_, name, &Metrics::value_type::first);
  if (found == metrics_.end()) found = metrics_.emplace(found, std::move(name), MetricList{});
  std::get<MetricList>(found->second.value).push_back(std::move(item));
}

bool Report::failed() const { return std::ranges::count(messages_, Severity::Error, &Message::severity) > 0; }

bool Report::has(std::string_view code) const { return std::ranges::count(messages_, code, &Message::code) > 0; }

}  // namespace smelt
