#include "core/listings.h"

#include "core/text.h"

namespace smelt {

std::string namesakePattern(std::string_view name) { return foldCase(name.substr(0, name.rfind('.'))) + ".*"; }

std::string extensionPattern(std::string_view name) { return '*' + extensionOf(name); }

FolderListing::FolderListing(const Path& folder) {
  for (const FolderEntry& entry : listFolder(folder)) {
    if (entry.name.starts_with('.')) continue;
    byPattern_[namesakePattern(entry.name)].push_back(entry);
    byPattern_[extensionPattern(entry.name)].push_back(entry);
    if (entry.isFolder) byPattern_[std::string(kSubfolderPattern)].push_back(entry);
  }
}

std::vector<FolderEntry> FolderListing::matching(const std::string& pattern) const {
  const auto found = byPattern_.find(pattern);
  return found == byPattern_.end() ? std::vector<FolderEntry>() : found->second;
}

Digest FolderListing::digestOf(const std::string& pattern) const {
  const auto found = byPattern_.find(pattern);
  if (found == byPattern_.end()) return {};
  std::string names;
  for (const FolderEntry& entry : found->second) (names += entry.name) += entry.isFolder ? "/\n" : "\n";
  return sha256(asBytes(names));
}

Digest SourceSearch::digest() const {
  std::string paths;
  for (const std::string& path : found) (paths += path) += '\n';
  return sha256(asBytes(paths));
}

std::shared_ptr<const FolderListing> Listings::of(const Path& folder) {
  // The lock is held while listing, so that a listing which is older than a call of `forget` is never kept.
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const FolderListing>& listing = known_[(folder / "").normal()];
  if (!listing) listing = std::make_shared<const FolderListing>(folder);
  return listing;
}

void Listings::forget(const Path& folder) {
  const std::lock_guard lock(mutex_);
  known_.erase((folder / "").normal());
}

}  // namespace smelt
