#include "font/font.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <fmt/core.h>
#include <hb-ot.h>
#include <hb-subset.h>

#include "core/text.h"
#include "font/tables.h"

namespace smelt {
namespace {

hb_face_t* faceOf(ByteView bytes) {
  tablesOfFont(bytes);
  hb_blob_t* blob = hb_blob_create(asText(bytes).data(), bytes.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr);
  hb_face_t* face = hb_face_create(blob, 0);
  hb_blob_destroy(blob);
  return face;
}

// The typographic names group more styles under one family than the older ones can.
std::string nameOf(hb_face_t* face, hb_ot_name_id_t typographic, hb_ot_name_id_t older) {
  std::array<char, 256> text{};
  for (const hb_ot_name_id_t id : {typographic, older}) {
    unsigned size = text.size();
    if (hb_ot_name_get_utf8(face, id, HB_LANGUAGE_INVALID, &size, text.data()) > 0) return {text.data(), size};
  }
  return {};
}

std::pair<char32_t, char32_t> parseRange(std::string_view written) {
  std::string text = toLower(trimmed(written, " "));
  if (text.starts_with("u+")) text.erase(0, 2);
  const auto numberOf = [&](std::string digits, char wildcard) {
    std::ranges::replace(digits, '?', wildcard);
    uint32_t number = 0;
    const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
    if (failure == std::errc() && end == digits.data() + digits.size()) return number;
    throw Error("settings.invalid", fmt::format("\"{}\" in \"font.ranges\" is no range", written),
                "Write them as in CSS: U+20-7E, U+4?? or U+20AC.");
  };
  const size_t dash = text.find('-');
  return {numberOf(text.substr(0, dash), '0'), numberOf(text.substr(dash + 1), 'f')};
}

}  // namespace

Error damagedFont(const std::string& cause) {
  return {"font.damaged", fmt::format("cannot read this font: {}", cause), "Download or export it again."};
}

bool isPackedFont(ByteView bytes) { return asText(bytes).starts_with("wOF") || asText(bytes).starts_with("ttcf"); }

Font::Font(ByteView bytes) : bytes_(bytes), face_(faceOf(bytes), hb_face_destroy) {
  if (glyphCount() == 0) throw damagedFont("it has no glyphs");
}

std::string Font::family() const { return nameOf(face(), HB_OT_NAME_ID_TYPOGRAPHIC_FAMILY, HB_OT_NAME_ID_FONT_FAMILY); }

std::string Font::style() const {
  return nameOf(face(), HB_OT_NAME_ID_TYPOGRAPHIC_SUBFAMILY, HB_OT_NAME_ID_FONT_SUBFAMILY);
}

size_t Font::glyphCount() const { return hb_face_get_glyph_count(face()); }

Characters Font::characters() const {
  constexpr hb_codepoint_t kLastCharacter = 0x10FFFF;
  const std::unique_ptr<hb_set_t, decltype(&hb_set_destroy)> set(hb_set_create(), hb_set_destroy);
  hb_face_collect_unicodes(face(), set.get());
  Characters characters;
  for (hb_codepoint_t each = HB_SET_VALUE_INVALID; hb_set_next(set.get(), &each) && each <= kLastCharacter;)
    characters.insert(characters.end(), each);
  return characters;
}

Bytes Font::subset(const Characters& characters) const {
  const std::unique_ptr<hb_subset_input_t, decltype(&hb_subset_input_destroy)> input(hb_subset_input_create_or_fail(),
                                                                                     hb_subset_input_destroy);
  if (!input) throw std::bad_alloc();
  for (const char32_t character : characters) hb_set_add(hb_subset_input_unicode_set(input.get()), character);
  // A page may turn any feature on, and the names hold the font's licence.
  for (const hb_subset_sets_t kept : {HB_SUBSET_SETS_LAYOUT_FEATURE_TAG, HB_SUBSET_SETS_NAME_ID}) {
    hb_set_clear(hb_subset_input_set(input.get(), kept));
    hb_set_invert(hb_subset_input_set(input.get(), kept));
  }
  unsigned flags = HB_SUBSET_FLAGS_NOTDEF_OUTLINE | HB_SUBSET_FLAGS_NAME_LEGACY;
  // HarfBuzz cannot cut the older table of kerning down, so that stays whole, and the glyphs keep their numbers.
  if (const FontTables tables = tablesOfFont(bytes_); tables.contains("kern") && !tables.contains("GPOS")) {
    flags |= HB_SUBSET_FLAGS_RETAIN_GIDS | HB_SUBSET_FLAGS_PASSTHROUGH_UNRECOGNIZED;
    hb_set_del(hb_subset_input_set(input.get(), HB_SUBSET_SETS_DROP_TABLE_TAG), HB_TAG('k', 'e', 'r', 'n'));
  }
  hb_subset_input_set_flags(input.get(), flags);
  const std::unique_ptr<hb_face_t, decltype(&hb_face_destroy)> result(hb_subset_or_fail(face(), input.get()),
                                                                      hb_face_destroy);
  if (!result) throw damagedFont("its tables cannot be cut down");
  const std::unique_ptr<hb_blob_t, decltype(&hb_blob_destroy)> blob(hb_face_reference_blob(result.get()),
                                                                    hb_blob_destroy);
  unsigned size = 0;
  const char* data = hb_blob_get_data(blob.get(), &size);
  return copyOf(asBytes({data, size}));
}

Characters charactersInRanges(const Characters& from, std::span<const std::string> ranges) {
  Characters chosen;
  for (const std::string& list : ranges) {
    for (size_t at = 0; at < list.size();) {
      const size_t end = std::min(list.find(',', at), list.size());
      const auto [first, last] = parseRange(std::string_view(list).substr(at, end - at));
      if (first <= last) chosen.insert(from.lower_bound(first), from.upper_bound(last));
      at = end + 1;
    }
  }
  return chosen;
}

}  // namespace smelt
