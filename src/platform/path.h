#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace smelt {

#ifdef __EMSCRIPTEN__
bool usesWindowsPaths();
#elif defined(_WIN32)
constexpr bool usesWindowsPaths() { return true; }
#else
/// Whether paths may have drives, shares and backslashes.
constexpr bool usesWindowsPaths() { return false; }
#endif

/// A file's name as UTF-8 text with forward slashes, on every system. Nothing here looks at a disk; the functions of
/// platform/file_system.h turn a Path into the system's own form.
class Path {
 public:
  Path() = default;
  Path(std::string text) : text_(std::move(text)) {
    if (usesWindowsPaths()) convertWindowsText();
  }
  Path(std::string_view text) : Path(std::string(text)) {}
  Path(const char* text) : Path(std::string(text)) {}

  operator std::string() const { return text_; }
  const std::string& text() const& { return text_; }
  std::string text() && { return std::move(text_); }
  const char* c_str() const { return text_.c_str(); }

  bool empty() const { return text_.empty(); }
  /// "/", or on Windows also "C:/", "C:" or "//server/share/". Empty for a relative path.
  std::string_view root() const;
  bool isAbsolute() const { return !root().empty(); }
  bool isOnShare() const { return root().starts_with("//"); }
  bool hasExtension() const { return !extension().empty(); }

  /// For "/art/rock.png", these are "/art", "rock.png", "rock" and ".png". A leading dot starts no extension.
  Path parent() const;
  Path filename() const;
  Path stem() const;
  Path extension() const;

  /// The names between the slashes, after the root if there is one.
  std::vector<std::string_view> steps() const;
  /// Without its root, and the slashes after that.
  Path withoutRoot() const;
  /// With `extension`, which may lack its dot or be empty, in place of its own.
  Path withExtension(std::string_view extension = {}) const;
  /// Without doubled slashes, "." steps, and the ".." steps that follow a name.
  Path normal() const;
  /// The way to here from `folder`, judged by the text alone. Empty if the text does not tell.
  Path relativeTo(const Path& folder) const;

  /// An absolute `below` replaces the path.
  Path& operator/=(const Path& below);
  friend Path operator/(Path folder, const Path& below) { return std::move(folder /= below); }

  /// Step by step, so that a folder's files stay together.
  friend std::strong_ordering operator<=>(const Path& a, const Path& b) { return a.compare(b); }
  friend bool operator==(const Path& a, const Path& b) { return a.text_ == b.text_; }

 private:
  void convertWindowsText();
  void append(std::string_view steps);
  std::strong_ordering compare(const Path& other) const;

  std::string text_;
};

/// Turns the backslashes of a path that was written on Windows into slashes.
std::string withForwardSlashes(std::string path);

/// The text that a path below `folder` starts with, before the slash that follows it: "/art", but "" for "/".
std::string_view prefixOf(const Path& folder);

/// Whether `path` is `folder` or lies below it, judged by the text of two normalised paths.
bool isWithin(const Path& path, const Path& folder);

/// ".png" for "Rock.PNG".
std::string extensionOf(const Path& path);

}  // namespace smelt
