#pragma once

#include <exception>
#include <string>
#include <utility>

namespace smelt {

enum class Severity : unsigned char { Note, Warning, Error };

/// One thing that smelt has to say: where, what, and what to do next.
struct Message {
  Severity severity = Severity::Error;
  std::string code;  // stable, as in "gltf.truncated"
  std::string file;  // empty until a caller that knows the file fills it in
  std::string text;
  std::string advice;

  bool operator==(const Message&) const = default;
};

/// "error[code]: file: text", with the advice indented on a second line.
std::string describe(const Message& message);

/// The only exception that smelt throws on purpose. A code that starts with "usage." blames the command line.
class Error : public std::exception {
 public:
  Error(std::string code, std::string cause, std::string advice = {});

  /// A copy that names `file`, unless this already names one.
  Error in(const std::string& file) const;

  const Message& message() const { return message_; }
  const std::string& code() const { return message_.code; }
  const char* what() const noexcept override { return what_.c_str(); }

 private:
  Message message_;
  std::string what_;
};

/// Runs `work`, and names `file` in any Error that leaves it without one.
template <class Work>
auto inFile(const std::string& file, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    throw error.in(file);
  }
}

}  // namespace smelt
