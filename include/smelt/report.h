#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "smelt/error.h"

namespace smelt {

struct Figure;
using FigureList = std::vector<Figure>;
/// Named figures, in the order in which they are shown. Names are camelCase and become `--json` fields.
/// In text, a list of records is a table, and a number whose name ends in "bytes" or "Bytes" is a size.
using Figures = std::vector<std::pair<std::string, Figure>>;

/// A measured value: a flag, a number, text, a list or a record.
struct Figure {
  std::variant<bool, int64_t, double, std::string, FigureList, Figures> value;

  Figure(bool flag);
  template <std::integral T>
  Figure(T number) : value(static_cast<int64_t>(number)) {}
  Figure(float number);
  Figure(double number);
  Figure(const char* text);
  Figure(std::string_view text);
  Figure(std::string text);
  Figure(FigureList list);
  Figure(Figures record);

  // Out of line, because the recursive variant is slow to compile.
  Figure(const Figure&);
  Figure(Figure&&) noexcept;
  Figure& operator=(const Figure&);
  Figure& operator=(Figure&&) noexcept;
  ~Figure();
};

/// The figure of that name, or null.
const Figure* findFigure(const Figures& figures, std::string_view name);

/// What a job has to say: messages and figures. Not thread-safe: give each parallel task its own and merge in order.
class Report {
 public:
  void note(std::string code, std::string text, std::string advice = {});
  void warn(std::string code, std::string text, std::string advice = {});
  void add(Message message);

  /// Runs `work`; if it throws, records that as an error of `file` and returns false. One bad asset ends here.
  bool attempt(const std::string& file, const std::function<void()>& work);

  /// Takes over the messages of `other`, naming `file` in those that name none. Figures are left to the caller.
  void addMessages(const Report& other, const std::string& file = {});

  /// Sets or replaces a figure.
  void set(std::string name, Figure figure);
  /// Appends to the list of that name.
  void append(std::string name, Figure item);

  bool failed() const;
  bool has(std::string_view code) const;
  const std::vector<Message>& messages() const { return messages_; }
  const Figures& figures() const { return figures_; }

 private:
  std::vector<Message> messages_;
  Figures figures_;
};

/// Told how many of a job's steps are done. May be called from any thread.
using Progress = std::function<void(size_t done, size_t total, std::string_view label)>;

}  // namespace smelt
