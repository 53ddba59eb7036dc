#include "core/report.h"

#include <algorithm>
#include <charconv>
#include <new>

#include <fmt/core.h>

namespace smelt {
namespace {

// The double that prints as the float does, so that 0.4f is reported as 0.4.
double widen(float number) {
  const std::string text = fmt::format("{}", number);
  double wide = number;
  std::from_chars(text.data(), text.data() + text.size(), wide);
  return wide;
}

}  // namespace

Figure::Figure(bool flag) : value(flag) {}
Figure::Figure(float number) : value(widen(number)) {}
Figure::Figure(double number) : value(number) {}
Figure::Figure(const char* text) : value(std::string(text)) {}
Figure::Figure(std::string_view text) : value(std::string(text)) {}
Figure::Figure(std::string text) : value(std::move(text)) {}
Figure::Figure(FigureList list) : value(std::move(list)) {}
Figure::Figure(Figures record) : value(std::move(record)) {}
Figure::Figure(const Figure&) = default;
Figure::Figure(Figure&&) noexcept = default;
Figure& Figure::operator=(const Figure&) = default;
Figure& Figure::operator=(Figure&&) noexcept = default;
Figure::~Figure() = default;

const Figure* findFigure(const Figures& figures, std::string_view name) {
  const auto found = std::ranges::find(figures, name, &Figures::value_type::first);
  return found == figures.end() ? nullptr : &found->second;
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

void Report::addMessages(const Report& other, const std::string& file) {
  for (Message message : other.messages_) {
    if (message.file.empty()) message.file = file;
    add(std::move(message));
  }
}

void Report::set(std::string name, Figure figure) {
  const auto found = std::ranges::find(figures_, name, &Figures::value_type::first);
  if (found == figures_.end()) {
    figures_.emplace_back(std::move(name), std::move(figure));
  } else {
    found->second = std::move(figure);
  }
}

void Report::append(std::string name, Figure item) {
  auto found = std::ranges::find(figures_, name, &Figures::value_type::first);
  if (found == figures_.end()) found = figures_.emplace(found, std::move(name), FigureList{});
  std::get<FigureList>(found->second.value).push_back(std::move(item));
}

bool Report::failed() const { return std::ranges::count(messages_, Severity::Error, &Message::severity) > 0; }

bool Report::has(std::string_view code) const { return std::ranges::count(messages_, code, &Message::code) > 0; }

}  // namespace smelt
