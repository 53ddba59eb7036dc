#pragma once

#include <charconv>
#include <limits>
#include <string_view>

#include <fast_float/fast_float.h>

#include "formats/fbx/records.h"

namespace smelt::fbx {

inline bool isSeparator(char c) { return c == ',' || static_cast<unsigned char>(c) <= ' '; }

inline bool endsWord(char c) { return isSeparator(c) || c == '{' || c == '}' || c == ':' || c == ';' || c == '"'; }

/// Moves `text` past white space, commas and comments.
inline void skipSeparators(std::string_view& text) {
  while (!text.empty() && (isSeparator(text[0]) || text[0] == ';')) {
    text.remove_prefix(text[0] == ';' ? std::min(text.find('\n'), text.size()) : 1);
  }
}

/// If `text` starts with a whole number token, reads it and moves past it.
inline bool takeNumber(std::string_view& text, Value& number) {
  const char* begin = text.data() + text.starts_with('+');
  const char* end = text.data() + text.size();
  const auto ends = [&](const char* at) { return at == end || endsWord(*at); };

  int64_t integer = 0;
  auto [stop, error] = std::from_chars(begin, end, integer);
  if (error == std::errc() && ends(stop)) {
    number.type = Value::Type::Integer;
    number.integer = integer;
  } else {
    double real = 0;
    stop = fast_float::from_chars(begin, end, real).ptr;
    if (stop == begin) return false;
    // The Windows C library prints "1.#INF", "-1.#IND" and "1.#QNAN".
    if (stop != end && *stop == '#') {
      real = std::numeric_limits<double>::quiet_NaN();
      while (!ends(stop)) ++stop;
    }
    if (!ends(stop)) return false;
    number.type = Value::Type::Real;
    number.real = real;
  }
  text.remove_prefix(static_cast<size_t>(stop - text.data()));
  return true;
}

}  // namespace smelt::fbx
