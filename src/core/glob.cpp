#include "core/glob.h"

#include <set>
#include <span>

#include "core/report.h"
#include "core/text.h"
#include "platform/file_system.h"

namespace smelt {
namespace {

// The bytes of the first character. In UTF-8 they sort as the characters do.
std::string_view takeCharacter(std::string_view& text) {
  size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(character.size());
  return character;
}

// Takes the pattern's first item, which is no star, and says whether it stands for the character.
bool takeWildcardItem(std::string_view& pattern, std::string_view character) {
  const bool isNegated = pattern.starts_with("[!") || pattern.starts_with("[^");
  const size_t close = pattern.starts_with('[') ? pattern.find(']', isNegated ? 3 : 2) : pattern.npos;
  if (close == pattern.npos) {
    const std::string_view item = takeCharacter(pattern);
    return item == "?" || (item == "\\" && !pattern.empty() ? takeCharacter(pattern) : item) == character;
  }
  bool isListed = false;
  for (std::string_view list = pattern.substr(0, close).substr(isNegated ? 2 : 1); !list.empty();) {
    const std::string_view first = takeCharacter(list);
    const bool isRange = list.size() > 1 && list.starts_with('-');
    list.remove_prefix(isRange);
    isListed |= first <= character && character <= (isRange ? takeCharacter(list) : first);
  }
  pattern.remove_prefix(close + 1);
  return isListed != isNegated;
}

void addGlobMatches(const Path& folder, std::span<const std::string_view> steps, std::set<Path>& found) {
  if (steps.empty()) {
    if (isTaken(folder)) found.insert(folder);
    return;
  }
  const std::string_view step = steps[0];
  if (step.find_first_of("*?[{") == step.npos || isTaken(folder / step))
    return addGlobMatches(folder / step, steps.subspan(1), found);
  const bool isDeep = step == "**";
  if (isDeep && steps.size() > 1) addGlobMatches(folder, steps.subspan(1), found);
  std::vector<FolderEntry> entries;
  ignoringErrors([&] { entries = listFolder(folder); });
  for (const FolderEntry& entry : entries) {
    if (entry.name.starts_with('.') && !step.starts_with('.')) continue;
    if (isDeep && entry.isFolder) {
      if (!entry.isLink) addGlobMatches(folder / entry.name, steps, found);
    } else if (isDeep ? steps.size() == 1 : matchesGlob(foldCase(step), foldCase(entry.name))) {
      addGlobMatches(folder / entry.name, steps.subspan(1), found);
    }
  }
}

}  // namespace

bool matchesWildcard(std::string_view pattern, std::string_view name) {
  // After a mismatch, the last star takes one character more.
  std::optional<std::string_view> afterStar;
  std::string_view starEnd;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      afterStar = pattern = pattern.substr(1);
      starEnd = name;
    } else if (pattern.empty() || !takeWildcardItem(pattern, takeCharacter(name))) {
      if (!afterStar) return false;
      takeCharacter(starEnd);
      pattern = *afterStar;
      name = starEnd;
    }
  }
  return pattern.find_first_not_of('*') == pattern.npos;
}

std::vector<Path> expandGlob(const Path& glob) {
  std::set<Path> found;
  addGlobMatches({}, glob.steps(), found);
  return {found.begin(), found.end()};
}

}  // namespace smelt
