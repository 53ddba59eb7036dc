#include "core/text.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <vector>

#include <fmt/core.h>
#include <utf8proc.h>
#include "core/glob.h"
#include "platform/bytes.h"
#include "platform/path.h"

namespace smelt {
namespace {

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 128; });
}

std::string mapUnicode(std::string_view text, int options) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
                                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
  return length < 0 ? std::string(text) : std::string(mapped, mapped + length);
}

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

std::vector<std::string> splitPath(std::string_view path) {
  std::vector<std::string> parts(1);
  for (const char c : path) {
    if (c == '/') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

}  // namespace

std::string toLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
  return lower;
}

std::string_view trimmed(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::string toNfc(std::string_view text) { return isAscii(text) ? std::string(text) : mapUnicode(text, 0); }

std::string foldCase(std::string_view text) {
  return isAscii(text) ? toLower(text) : mapUnicode(text, UTF8PROC_CASEFOLD);
}

bool isUtf8(std::string_view text) {
  return isAscii(text) || utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                             nullptr, 0, UTF8PROC_STABLE) >= 0;
}

std::u32string codePointsOf(std::string_view text) {
  std::u32string points;
  utf8proc_int32_t point = 0;
  for (ptrdiff_t size = 0;
       !text.empty() && (size = utf8proc_iterate(asBytes(text).data(), std::ssize(text), &point)) > 0;
       text.remove_prefix(size))
    points += static_cast<char32_t>(point);
  return points;
}

std::string didYouMean(std::string_view word, std::span<const std::string> candidates, std::string otherwise) {
  const std::string lower = toLower(word);
  std::string nearest;
  size_t least = std::max<size_t>(2, word.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = editDistance(lower, toLower(candidate));
    if (distance >= least) continue;
    least = distance;
    nearest = candidate;
  }
  if (nearest.empty()) return otherwise;
  return fmt::format("Did you mean \"{}\"?", nearest);
}

std::string listNames(std::span<const std::string> names, size_t most) {
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), most); ++i) text += (i ? ", " : "") + names[i];
  return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
}

std::string formatBytes(double bytes) {
  if (bytes < 1e3) return fmt::format("{:.0f} B", bytes);
  if (bytes < 1e6) return fmt::format("{:.1f} kB", bytes / 1e3);
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.2f} GB", bytes / 1e9);
}

bool matchesGlob(std::string_view glob, std::string_view path) {
  const size_t close = glob.find('}');
  const size_t open = glob.rfind('{', close);
  if (close != glob.npos && open != glob.npos) {
    for (size_t from = open + 1; from <= close;) {
      const size_t to = std::min(glob.find(',', from), close);
      const auto choice =
          fmt::format("{}{}{}", glob.substr(0, open), glob.substr(from, to - from), glob.substr(close + 1));
      if (matchesGlob(choice, path)) return true;
      from = to + 1;
    }
    return false;
  }

  // reached[n]: the patterns so far can match the first n names.
  const std::vector<std::string> names = splitPath(path);
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const std::string& pattern : splitPath(glob)) {
    std::vector<bool> next(reached.size());
    for (size_t n = 0; n < next.size(); ++n) {
      next[n] = pattern == "**" ? reached[n] || (n && next[n - 1])
                                : n && reached[n - 1] && matchesWildcard(pattern, names[n - 1]);
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace smelt
