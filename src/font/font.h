#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>

#include "core/report.h"
#include "platform/bytes.h"

struct hb_face_t;

namespace smelt {

using Characters = std::set<char32_t>;

/// A TrueType or OpenType font, whose bytes must outlive it.
class Font {
 public:
  /// Throws "font.*" unless its tables are all there.
  explicit Font(ByteView bytes);

  ByteView bytes() const { return bytes_; }
  hb_face_t* face() const { return face_.get(); }

  std::string family() const;
  std::string style() const;
  size_t glyphCount() const;
  Characters characters() const;

  /// A font with these characters, and with all that its layout features make of them.
  Bytes subset(const Characters& characters) const;
  Bytes toWoff2() const;

 private:
  ByteView bytes_;
  std::unique_ptr<hb_face_t, void (*)(hb_face_t*)> face_;
};

Error damagedFont(const std::string& cause);

/// Whether the bytes are WOFF or a collection, which ship as they are, whatever their file is called.
bool isPackedFont(ByteView bytes);

/// Those of `from` that lie in ranges such as "U+20-7E", "U+4??" or "U+20AC". Throws "settings.invalid".
Characters charactersInRanges(const Characters& from, std::span<const std::string> ranges);

}  // namespace smelt
