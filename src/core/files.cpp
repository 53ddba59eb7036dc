#include "core/files.h"

#include <algorithm>
#include <set>

#include "core/listings.h"
#include "core/report.h"
#include "core/text.h"
#include "platform/error.h"

namespace smelt {

Files::Files(const Path& root, Listings* listings) : root_(listings ? root : realPath(root)), listings_(listings) {}

bool Files::allows(const Path& path) {
  if (!root_) return true;
  bool isInside = false;
  ignoringErrors([&] { isInside = isWithin(checkedRealPath(path), *root_); });
  // The link that leads out may yet be replaced by the real thing.
  if (!isInside && isWithin(path.normal(), *root_)) record(Dependency::Kind::Content, path);
  return isInside;
}

SharedBytes Files::read(const Path& path) {
  if (!allows(path)) {
    throw Error("file.outside-project", "lies outside the project", "Move the file into the project.").in(path);
  }
  if (root_ && !stampOf(path)) record(Dependency::Kind::Absent, path);
  SharedBytes bytes = share(readFile(path));
  if (root_) record(Dependency::Kind::Content, path, sha256(*bytes));
  inFile(path, [&] { rejectLfsPointer(*bytes); });
  return bytes;
}

bool Files::exists(const Path& path) {
  if (!allows(path)) return false;
  const bool found = root_ ? isFileAsSpelt(path) : stampOf(path).has_value();
  record(found ? Dependency::Kind::Present : Dependency::Kind::Absent, path);
  return found;
}

std::vector<FolderEntry> Files::matching(const Path& folder, const std::vector<std::string>& patterns) {
  std::vector<FolderEntry> entries;
  if (!allows(folder)) return entries;
  const auto listing = listings_ ? listings_->of(folder) : std::make_shared<const FolderListing>(folder);
  for (const std::string& pattern : std::set(patterns.begin(), patterns.end())) {
    record(Dependency::Kind::Listing, folder / pattern, listing->digestOf(pattern));
    std::ranges::move(listing->matching(pattern), std::back_inserter(entries));
  }
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::vector<FolderEntry> Files::namesakes(const Path& folder, const std::vector<std::string>& names) {
  std::vector<std::string> patterns;
  std::ranges::transform(names, std::back_inserter(patterns), namesakePattern);
  return matching(folder, patterns);
}

std::vector<FolderEntry> Files::withExtension(const Path& folder, const std::string& extension) {
  return matching(folder, {'*' + extension});
}

std::vector<FolderEntry> Files::subfolders(const Path& folder) {
  return matching(folder, {std::string(kSubfolderPattern)});
}

std::optional<std::vector<Path>> Files::namesakeSources(std::string_view name) {
  if (!listings_) return std::nullopt;
  const std::string pattern = namesakePattern(name);
  const SourceSearch search = listings_->search(pattern);
  record(Dependency::Kind::Search, search.folder / pattern, search.digest());
  std::vector<Path> sources;
  for (const std::string& path : search.found) sources.push_back(search.folder / path);
  return sources;
}

std::optional<Path> Files::find(const Path& folder, std::string_view relative) {
  const std::string slashed = withForwardSlashes(std::string(relative));
  if (slashed.find('\0') != slashed.npos) return std::nullopt;
  const Path wanted = Path(slashed).normal();
  // Only to look at another machine's share would take long, and send it the user's credentials.
  if (wanted.isOnShare() && wanted.root() != absolutePath(folder).root()) return std::nullopt;
  if (exists(folder / wanted) && (root_ || isFileAsSpelt(folder / wanted, wanted.steps().size())))
    return folder / wanted;

  Path found = folder;
  for (const std::string_view step : wanted.steps()) {
    if (step == ".." || step == wanted.root()) {
      found /= step;
      continue;
    }
    const std::vector<FolderEntry> entries = namesakes(found, {std::string(step)});
    const std::string folded = foldCase(step);
    auto match = std::ranges::find(entries, step, &FolderEntry::name);
    if (match == entries.end()) {
      match = std::ranges::find_if(entries, [&](const FolderEntry& entry) { return foldCase(entry.name) == folded; });
    }
    if (match == entries.end()) return std::nullopt;
    found /= match->name;
  }
  return exists(found) ? std::optional(found) : std::nullopt;
}

void Files::ignoreContent(const Path& path) {
  record(Dependency::Kind::Present, path);
  const std::lock_guard lock(mutex_);
  record_.erase({path.normal(), Dependency::Kind::Content});
}

std::vector<Dependency> Files::dependencies() const {
  const std::lock_guard lock(mutex_);
  std::vector<Dependency> all;
  for (const auto& [key, digest] : record_) all.push_back({key.second, key.first, digest});
  return all;
}

void Files::record(Dependency::Kind kind, const Path& path, const Digest& digest) {
  if (!root_) return;
  const std::lock_guard lock(mutex_);
  record_[{path.normal(), kind}] = digest;
}

bool isFileAsSpelt(const Path& path, size_t steps) {
  if (!stampOf(path)) return false;
  if (!mayIgnoreCase()) return true;
  const Path real = realPath(path);
  const Path given = path.normal();
  const std::vector<std::string_view> onDisk = real.steps();
  const std::vector<std::string_view> asked = given.steps();
  const auto [first, second] = std::mismatch(asked.rbegin(), asked.rend(), onDisk.rbegin(), onDisk.rend());
  // Names that differ by more than their case mean a link, behind which there is nothing to compare.
  return first == asked.rend() || second == onDisk.rend() || static_cast<size_t>(first - asked.rbegin()) >= steps ||
         foldCase(*first) != foldCase(*second);
}

void rejectLfsPointer(ByteView bytes) {
  if (bytes.size() > kMaxLfsPointerBytes || !asText(bytes).starts_with("version https://git-lfs")) return;
  throw Error("file.lfs-pointer", "is a Git LFS pointer, not the file itself", "Run `git lfs pull` to fetch it.");
}

}  // namespace smelt
