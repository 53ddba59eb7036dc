#pragma once

#include <span>
#include <string>
#include <string_view>

namespace smelt {

/// Lowers ASCII letters only.
std::string toLower(std::string_view text);

/// `text` without the characters of `padding` at either end.
std::string_view trimmed(std::string_view text, std::string_view padding);

/// Unicode normal form C. Text that is not UTF-8 comes back as it is.
std::string toNfc(std::string_view text);

/// A key under which names that differ only in letter case or Unicode form are equal.
std::string foldCase(std::string_view text);

bool isUtf8(std::string_view text);

/// Up to the first byte that is not UTF-8.
std::u32string codePointsOf(std::string_view text);

/// Advice that names the candidate that `word` is most likely a typing slip of. Without one, `otherwise`.
std::string didYouMean(std::string_view word, std::span<const std::string> candidates, std::string otherwise = "");

/// "a, b, c and 7 more".
std::string listNames(std::span<const std::string> names, size_t most = 8);

/// "812 B", "1.4 MB".
std::string formatBytes(double bytes);

/// Matches a whole path. `*` and `?` stay within a folder, `**` crosses folders, and `{a,b}` lists choices.
bool matchesGlob(std::string_view glob, std::string_view path);

}  // namespace smelt
