// An append-only log of named values, with an index in memory.
//
// The file is a run of entries, each a Head and then the value's bytes. A reader takes no lock: before each lookup it
// scans whatever has been appended since its last one. A writer holds the file's lock while it appends one entry.
//
// Nothing is synced to the disk, since a lost entry only costs a bake. A crash can therefore leave two kinds of fault:
// - An entry at the end whose value is cut short. Readers stop before it, and the next writer cuts it off.
// - Bytes anywhere that are no entry. A Head carries a mark and a hash of itself, so readers move on one byte at a time
//   until they find the next good one.
#include "cache/journal.h"

#include <algorithm>
#include <cassert>
#include <ranges>
#include <utility>

namespace smelt {
namespace {

// The scan reads this much at a time, so that it needs neither a call for each entry nor the whole file in memory.
constexpr size_t kWindowBytes = size_t{1} << 18;
// Where reading picks up again after damage.
constexpr std::array<char, 4> kMark{'\xf5', 'j', 'n', '1'};

// Stands before each value.
struct Head {
  std::array<char, 4> mark = kMark;
  uint32_t size = 0;
  Digest name;
  uint64_t check = 0;

  uint64_t rightCheck() const { return sha256(bytesOf(std::span(this, 1)).first(offsetof(Head, check))).prefix(); }
};

void appendEntry(Bytes& out, const Digest& name, ByteView value) {
  Head head{.size = static_cast<uint32_t>(value.size()), .name = name};
  head.check = head.rightCheck();
  appendValue(out, head);
  append(out, value);
}

Head headAt(const File& file, size_t offset) {
  Head head;
  const Bytes bytes = file.read(offset, sizeof(Head));
  if (bytes.size() == sizeof(Head)) std::memcpy(&head, bytes.data(), sizeof(Head));
  return head;
}

}  // namespace

void Journal::Index::add(const Digest& name, size_t size) {
  const uint64_t key = name.prefix();
  if (isFirstReading) {
    first.emplace_back(key, end);
  } else {
    later[key] = end;
  }
  end += sizeof(Head) + size;
  endsInTornEntry = isInDamage = false;
}

const File& Journal::file() { return file_ ? *file_ : file_.emplace(File::toUpdate(path_)); }

size_t Journal::catchUp() {
  const size_t size = file().size();
  if (size < index_.end) index_ = {};
  index_.endsInTornEntry = false;
  Bytes window;
  for (size_t start = 0; index_.end + sizeof(Head) <= size;) {
    if (index_.end + sizeof(Head) > start + window.size()) {
      start = index_.end;
      window = file().read(start, std::min(kWindowBytes, size - start));
      if (window.size() < sizeof(Head)) break;
    }
    Head head;
    std::memcpy(&head, window.data() + (index_.end - start), sizeof(Head));
    if (head.mark != kMark || head.check != head.rightCheck()) {
      index_.damagedStretches += !std::exchange(index_.isInDamage, true);
      ++index_.end;
    } else if (head.size <= size - index_.end - sizeof(Head)) {
      index_.add(head.name, head.size);
    } else {
      index_.endsInTornEntry = true;
      break;
    }
  }
  if (std::exchange(index_.isFirstReading, false)) std::ranges::sort(index_.first);
  return size;
}

Journal::Place Journal::findKnown(const Digest& name) {
  const uint64_t key = name.prefix();
  size_t offset = 0;
  if (const auto recent = index_.later.find(key); recent != index_.later.end()) {
    offset = recent->second;
  } else {
    const auto after = std::ranges::upper_bound(index_.first, std::pair(key, SIZE_MAX));
    if (after == index_.first.begin() || std::prev(after)->first != key) return {};
    offset = std::prev(after)->second;
  }
  const Head head = headAt(file(), offset);
  return head.name == name ? Place{offset + sizeof(Head), head.size} : Place();
}

Journal::Place Journal::find(const Digest& name) {
  const std::lock_guard lock(mutex_);
  catchUp();
  return findKnown(name);
}

std::vector<std::pair<Digest, Journal::Place>> Journal::liveEntries() {
  std::unordered_map<uint64_t, size_t> last = index_.later;
  for (const auto& [key, offset] : index_.first | std::views::reverse) last.emplace(key, offset);
  std::vector<std::pair<Digest, Place>> entries;
  for (const auto& [key, offset] : last) {
    if (const Head head = headAt(file(), offset); head.size > 0)
      entries.emplace_back(head.name, Place{offset + sizeof(Head), head.size});
  }
  std::ranges::sort(entries, {}, [](const auto& entry) { return entry.second.offset; });
  return entries;
}

Bytes Journal::get(const Digest& name) {
  const Place place = find(name);
  return place.size ? file().read(place.offset, place.size) : Bytes();
}

void Journal::put(const Digest& name, ByteView value) {
  Bytes entry;
  appendEntry(entry, name, value);
  const std::lock_guard lock(mutex_);
  const std::lock_guard writing(file());
  const size_t size = catchUp();
  const Place old = findKnown(name);
  if (old.size == value.size() && std::ranges::equal(file().read(old.offset, old.size), value)) return;
  // Writers hold this lock, so a partial entry here was left by a crash and is safe to cut off.
  if (index_.endsInTornEntry) {
    file().resize(index_.end);
  } else {
    index_.end = size;
  }
  assert(index_.end <= size);
  file().append(index_.end, entry);
  index_.add(name, value.size());
}

size_t Journal::count() {
  const std::lock_guard lock(mutex_);
  catchUp();
  return liveEntries().size();
}

size_t Journal::damagedStretches() {
  const std::lock_guard lock(mutex_);
  const bool hasLooseEnd = catchUp() > index_.end;
  return index_.damagedStretches + (hasLooseEnd && !index_.isInDamage);
}

size_t Journal::keepOnly(const std::function<bool(const Digest&, ByteView)>& keep) {
  const std::lock_guard lock(mutex_);
  const size_t size = catchUp();
  Bytes kept;
  size_t removed = 0;
  for (const auto& [name, place] : liveEntries()) {
    const Bytes value = file().read(place.offset, place.size);
    if (keep(name, value)) {
      appendEntry(kept, name, value);
    } else {
      ++removed;
    }
  }
  if (kept.size() == size) return removed;
  file_.reset();
  index_ = {};
  writeFile(path_, kept);
  return removed;
}

}  // namespace smelt
