// A tar file is a run of 512-byte blocks: for each entry a header, and then its bytes. A header of zeros ends it. A
// path that is too long for the header comes in an entry of its own before it, in the form of GNU tar or of POSIX's
// pax.
#include "packs/unity/tar_reader.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "core/files.h"
#include "platform/error.h"
#include "platform/interrupts.h"

namespace smelt::unity {
namespace {

constexpr size_t kTarBlock = 512;
constexpr size_t kTarPartBytes = size_t{256} << 10;

struct TarField {
  size_t offset;
  size_t size;

  std::string_view in(std::string_view header) const { return header.substr(offset, size); }
  std::string textIn(std::string_view header) const { return std::string(in(header).substr(0, in(header).find('\0'))); }
};
constexpr TarField kTarName{0, 100}, kTarSize{124, 12}, kTarChecksum{148, 8}, kTarType{156, 1}, kTarMagic{257, 6},
    kTarPrefix{345, 155};

// Octal digits, or after a first byte of 0x80, a binary number with its high byte first.
uint64_t tarNumber(std::string_view field) {
  uint64_t number = 0;
  if (field.starts_with('\x80')) {
    for (const unsigned char byte : field.substr(1)) number = number << 8 | byte;
    return number;
  }
  field.remove_prefix(std::min(field.find_first_not_of(' '), field.size()));
  std::from_chars(field.data(), field.data() + field.size(), number, 8);
  return number;
}

// The sum of its bytes, with the checksum's own counted as spaces.
bool isTarHeader(std::string header) {
  const uint64_t stated = tarNumber(kTarChecksum.in(header));
  header.replace(kTarChecksum.offset, kTarChecksum.size, kTarChecksum.size, ' ');
  const ByteView bytes = asBytes(header);
  return std::accumulate(bytes.begin(), bytes.end(), uint64_t{0}) == stated;
}

bool isTarEnd(std::string_view header) { return header.find_first_not_of('\0') == header.npos; }

// Each record is a line: "LENGTH KEY=VALUE".
std::string paxPathIn(std::string_view records) {
  constexpr std::string_view kKey = " path=";
  const size_t key = records.find(kKey);
  if (key == records.npos) return {};
  records.remove_prefix(key + kKey.size());
  return std::string(records.substr(0, records.find('\n')));
}

}  // namespace

TarReader::TarReader(const Path& path) : gzip_(path), buffer_(kTarPartBytes) {
  if (takeHeader() && (isTarEnd(header_) || isTarHeader(header_))) return;
  rejectLfsPointer(asBytes(header_));
  throw Error("unity.not-a-package", "is not a Unity package, or only the first few bytes of one");
}

void TarReader::fail() const {
  const bool cut = gzip_.hasEnded() && gzip_.fault() != GzipReader::Fault::Damaged;
  throw Error(cut ? "unity.truncated" : "unity.damaged", cut ? "is cut short" : "is damaged");
}

bool TarReader::takeHeader() {
  header_ = asText(ByteView(buffer_).first(gzip_.read(std::span(buffer_).first(kTarBlock))));
  return header_.size() == kTarBlock;
}

std::string_view TarReader::take(size_t size) {
  InterruptDelay::yield();
  if (gzip_.read(std::span(buffer_).first(size)) < size) fail();
  return asText(ByteView(buffer_).first(size));
}

std::string_view TarReader::read() {
  const std::string_view part = take(std::min<uint64_t>(unread_, buffer_.size()));
  unread_ -= part.size();
  return part;
}

std::optional<TarEntry> TarReader::next() {
  for (std::string longPath;;) {
    while (unread_ > 0) read();
    take(padding_);
    if (header_.empty() && !takeHeader() && !header_.empty()) fail();
    const std::string header = std::exchange(header_, {});
    if (isTarEnd(header)) break;
    if (!isTarHeader(header)) fail();

    const char type = kTarType.in(header)[0];
    TarEntry entry{kTarName.textIn(header), TarEntry::Kind::Other, tarNumber(kTarSize.in(header))};
    if (const std::string prefix = kTarPrefix.textIn(header); kTarMagic.textIn(header) == "ustar" && !prefix.empty())
      entry.path = prefix + '/' + entry.path;
    if (type == '0' || type == '\0' || type == '7') entry.kind = TarEntry::Kind::File;
    if (type == '5' || entry.path.ends_with('/')) entry.kind = TarEntry::Kind::Folder;
    // Links, devices and folders have no bytes, whatever size they state.
    unread_ = type >= '1' && type <= '6' ? 0 : entry.size;
    padding_ = -unread_ % kTarBlock;
    if (type == 'L') longPath = TarField{0, kTarPartBytes}.textIn(read());
    if (type == 'x') longPath = paxPathIn(read());
    if (std::string_view("LKxg").find(type) != std::string_view::npos) continue;
    if (!longPath.empty()) entry.path = longPath;
    return entry;
  }
  // The checksum of the whole comes last.
  while (gzip_.read(buffer_) > 0) {
  }
  if (gzip_.fault() != GzipReader::Fault::None) fail();
  return std::nullopt;
}

}  // namespace smelt::unity
