#include "platform/path.h"

#include <algorithm>

namespace smelt {

void Path::convertWindowsText() {
  std::ranges::replace(text_, '\\', '/');
  // The prefix by which programs pass paths of over 260 characters.
  if (text_.starts_with("//?/UNC/")) text_.erase(2, 6);
  if (text_.starts_with("//?/")) text_.erase(0, 4);
  if (isOnShare() && root().size() == text_.size() && !text_.ends_with('/')) text_ += '/';
}

std::string_view Path::root() const {
  const std::string_view text = text_;
  if (usesWindowsPaths() && text.size() > 1) {
    const bool isLetter = (text[0] | 0x20) >= 'a' && (text[0] | 0x20) <= 'z';
    if (isLetter && text[1] == ':') return text.substr(0, text.substr(2).starts_with('/') ? 3 : 2);
    if (const size_t share = text.find('/', 2); text.starts_with("//") && share > 2 && share != text.npos)
      return text.substr(0, std::min(text.find('/', share + 1), text.size() - 1) + 1);
  }
  return text.substr(0, text.starts_with('/'));
}

Path Path::parent() const {
  const std::string_view start = root();
  const size_t slash = text_.rfind('/');
  const size_t last = slash == text_.npos ? slash : text_.find_last_not_of('/', slash);
  return last == text_.npos || last < start.size() ? Path(start) : Path(text_.substr(0, last + 1));
}

Path Path::filename() const { return text_.substr(text_.rfind('/') + 1); }

Path Path::stem() const {
  std::string name = filename().text();
  name.resize(name.size() - extension().text().size());
  return name;
}

Path Path::extension() const {
  const std::string_view name = std::string_view(text_).substr(text_.rfind('/') + 1);
  const size_t dot = name.rfind('.');
  return dot == name.npos || dot == 0 || name == ".." ? Path() : name.substr(dot);
}

std::vector<std::string_view> Path::steps() const {
  std::vector<std::string_view> steps;
  if (isAbsolute()) steps.push_back(root());
  for (size_t start = root().size(); start < text_.size();) {
    const size_t end = std::min(text_.find('/', start), text_.size());
    if (end > start) steps.push_back(std::string_view(text_).substr(start, end - start));
    start = end + 1;
  }
  return steps;
}

Path Path::withoutRoot() const {
  return text_.substr(std::min(text_.find_first_not_of('/', root().size()), text_.size()));
}

Path Path::withExtension(std::string_view wanted) const {
  std::string text = text_.substr(0, text_.size() - extension().text().size());
  if (!wanted.empty() && !wanted.starts_with('.')) text += '.';
  return text += wanted;
}

Path Path::normal() const {
  if (empty()) return {};
  std::vector<std::string_view> kept;
  for (const std::string_view step : steps()) {
    if (step == ".") continue;
    if (step != ".." || kept.empty() || kept.back() == "..") {
      kept.push_back(step);
    } else if (kept.size() > 1 || !isAbsolute()) {
      kept.pop_back();
    }
  }
  if (kept.empty()) return ".";
  Path result;
  for (const std::string_view step : kept) result.append(step);
  // A path that could only name a folder keeps a final slash to say so.
  const Path last = filename();
  if ((last.empty() || last == "." || last == "..") && kept.back() != "..") result /= "";
  return result;
}

Path Path::relativeTo(const Path& folder) const {
  if (root() != folder.root()) return {};
  const std::vector<std::string_view> own = steps();
  const std::vector<std::string_view> base = folder.steps();
  auto [ownRest, baseRest] = std::ranges::mismatch(own, base);
  int climbs = 0;
  for (; baseRest != base.end(); ++baseRest) climbs += *baseRest == ".." ? -1 : *baseRest != ".";
  if (climbs < 0) return {};
  Path result;
  for (; climbs > 0; --climbs) result /= "..";
  for (; ownRest != own.end(); ++ownRest) result.append(*ownRest);
  return result.empty() ? "." : result;
}

void Path::append(std::string_view steps) {
  const bool isBareDrive = text_.size() == 2 && root().size() == 2;
  if (!empty() && !text_.ends_with('/') && !isBareDrive) text_ += '/';
  text_ += steps;
}

Path& Path::operator/=(const Path& below) {
  if (below.isAbsolute()) return *this = below;
  append(below.text_);
  return *this;
}

std::strong_ordering Path::compare(const Path& other) const {
  if (isAbsolute() != other.isAbsolute()) return isAbsolute() <=> other.isAbsolute();
  const auto [own, others] = std::ranges::mismatch(text_, other.text_);
  if (own == text_.end() || others == other.text_.end()) return text_.size() <=> other.text_.size();
  const auto rank = [](unsigned char c) { return c == '/' ? -1 : c; };
  return rank(*own) <=> rank(*others);
}

std::string withForwardSlashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string_view prefixOf(const Path& folder) {
  return std::string_view(folder.text()).substr(0, folder.text().find_last_not_of('/') + 1);
}

bool isWithin(const Path& path, const Path& folder) {
  const std::string relative = path.relativeTo(folder).text();
  return !relative.empty() && relative != ".." && !relative.starts_with("../");
}

std::string extensionOf(const Path& path) {
  std::string extension = path.extension().text();
  for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return extension;
}

}  // namespace smelt
