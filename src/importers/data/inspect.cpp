#include "importers/data/inspect.h"

#include <algorithm>
#include <set>

#include <re2/re2.h>
#include <pugixml.hpp>

#include "config/guid.h"
#include "core/byte_reader.h"
#include "core/decode_text.h"
#include "core/json.h"
#include "core/report.h"
#include "core/text.h"
#include "importers/data/private_data.h"
#include "importers/data/sheet_slices.h"
#include "model/author_paths.h"

namespace smelt {
namespace {

using Format = Inspection::Format;
using Verdict = Inspection::Verdict;

re2::StringPiece pieceOf(std::string_view text) { return {text.data(), text.size()}; }

void addStringsAt(const Json& json, std::initializer_list<std::string_view> keys, std::vector<std::string>& found) {
  if (!json.is_structured()) return;
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object() && item->is_string() && std::ranges::count(keys, item.key())) found.push_back(*item);
    addStringsAt(*item, keys, found);
  }
}

// "#" may follow a file with the name of a part, and "?" with a query.
void addIfPath(std::string_view text, std::set<std::string>& paths) {
  constexpr size_t kLongestPath = 400;
  static const RE2 kPath(R"(([^\n]*[^\n/.]\.[A-Za-z][A-Za-z0-9]{1,7})(?:[#?].*)?)", RE2::Latin1);
  std::string path;
  if (text.size() <= kLongestPath && text.find('.') != text.npos && RE2::FullMatch(pieceOf(text), kPath, &path))
    paths.insert(path);
}

void addPathsIn(const Json& json, std::set<std::string>& paths) {
  if (json.is_string()) addIfPath(json.get_ref<const std::string&>(), paths);
  if (!json.is_structured()) return;
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object()) addIfPath(item.key(), paths);
    addPathsIn(*item, paths);
  }
}

void inspectJson(const Json& json, Inspection& result) {
  if (isWorkingJson(json)) result.verdict = Verdict::NoAsset;
  if (json.contains("id") && json["id"].is_string() && isGuid(json["id"].get<std::string>())) result.id = json["id"];
  result.guids = guidsIn(json);

  const auto has = [&](const char* pointer) { return json.is_object() && json.contains(Json::json_pointer(pointer)); };
  if (has("/chars") && has("/pages") && json["pages"].is_array()) {
    result.format = Format::Font;
    for (const Json& page : json["pages"]) {
      if (page.is_string()) result.files.push_back(page);
    }
  } else if (has("/frames") && has("/meta/image") && json["meta"]["image"].is_string()) {
    result.format = Format::JsonSheet;
    result.files.push_back(json["meta"]["image"]);
    result.slices = {toText(slicesOfJson(json["frames"], json["meta"].value("frameTags", Json())))};
  } else if (has("/textures/0/frames") && has("/textures/0/image") && json["textures"].is_array()) {
    result.format = Format::Export;
    for (const Json& page : json["textures"]) {
      if (!page.contains("image") || !page["image"].is_string()) continue;
      result.files.push_back(page["image"]);
      result.slices.push_back(toText(slicesOfJson(page.value("frames", Json()), {})));
    }
  } else if (has("/tilesets") || has("/tilewidth") || has("/textures/0/frames") || has("/SubTexture") ||
             has("/skeleton/spine") || has("/__header__/app")) {
    result.format = Format::Export;
    addStringsAt(json, {"image", "imagePath", "source", "template", "relPath", "bgRelPath", "externalRelPath"},
                 result.files);
  } else {
    addStringsAt(json, {"image", "imagePath"}, result.files);
  }
}

void inspectXml(const pugi::xml_document& document, const std::string& extension, Inspection& result) {
  const std::string_view root = document.document_element().name();
  const auto addAll = [&](const char* query) {
    for (const pugi::xpath_node& found : document.select_nodes(query))
      result.files.emplace_back(found.attribute() ? found.attribute().value() : found.node().child_value());
  };
  if (root == "font") {
    result.format = Format::Font;
    addAll("//page/@file");
  } else if (root == "plist") {
    addAll("//key[.='textureFileName']/following-sibling::string[1]");
    result.format = Format::Export;
    if (result.files.empty()) result.verdict = Verdict::NoAsset;
  } else if (root == "svg") {
    result.format = Format::Export;
  } else {
    addAll("//@imagePath | //@source | //@template | //@file");
    if (root == "map" || root == "tileset" || root == "template" || root == "TextureAtlas")
      result.format = Format::Export;
    if (root == "TextureAtlas") result.slices = {toText(slicesOfXml(document.document_element()))};
    // TypeScript has that extension too.
    if (isWorkingXml(root) || (extension == ".tsx" && root != "tileset")) result.verdict = Verdict::NoAsset;
  }
}

// The third of a binary font's blocks holds the pages' names, each with a zero after it.
std::vector<std::string> pagesOfBinaryFont(ByteView bytes) {
  constexpr uint8_t kPagesBlock = 3;
  std::vector<std::string> pages;
  ignoringErrors([&] {
    ByteReader reader(bytes.subspan(4), "font");
    while (reader.read<uint8_t>() != kPagesBlock) reader.skip(reader.read<uint32_t>());
    for (std::string_view names = reader.text(reader.read<uint32_t>()); !names.empty();) {
      pages.emplace_back(names.substr(0, names.find('\0')));
      names.remove_prefix(std::min(names.size(), pages.back().size() + 1));
    }
  });
  return pages;
}

std::vector<std::string> allMatches(std::string_view text, const RE2& pattern) {
  std::vector<std::string> found;
  re2::StringPiece rest = pieceOf(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) found.push_back(match);
  return found;
}

void inspectPlainText(std::string_view text, const std::string& extension, Inspection& result) {
  static const RE2 kFontPage(R"re(\bpage\s[^\n>]*?\bfile="([^"]+)")re", RE2::Latin1);
  // In Spine's and libGDX's format, a page's name starts the file or follows an empty line.
  static const RE2 kAtlasPage(
      R"((?i)(?:^\s*|\n[ \t\r]*\n\s*)([^\r\n]+\.(?:png|jpe?g|webp|ktx2?|basis))[ \t]*\r?(?:\n|$))", RE2::Latin1);
  if (extension == ".fnt") {
    result.format = Format::Font;
    result.files = text.starts_with("BMF\3") ? pagesOfBinaryFont(asBytes(text)) : allMatches(text, kFontPage);
  } else if (extension == ".atlas") {
    result.format = Format::Export;
    result.files = allMatches(text, kAtlasPage);
  } else if (extension == ".tsx" || extension == ".plist") {
    result.verdict = Verdict::NoAsset;
  } else if (extension == ".csv" && text.find_first_not_of("0123456789-, \t\r\n") != text.npos) {
    // A tile map holds only numbers. Any other table may be a budget or a list of testers.
    result.verdict = Verdict::NoAsset;
  }
}

Inspection inspectText(ByteView bytes, const std::string& extension) {
  Inspection result;
  std::string text;
  if (!ignoringErrors([&] { text = decodeText(bytes); })) text = asText(bytes);
  const std::string_view start = trimmed(text, " \t\r\n");
  Json json;
  pugi::xml_document document;
  if (start.starts_with('{') || start.starts_with('[')) ignoringErrors([&] { json = parseJson(text); });
  std::set<std::string> paths;
  if (!json.is_null()) {
    inspectJson(json, result);
    addPathsIn(json, paths);
    result.isParsed = true;
  } else if (start.starts_with('<') &&
             document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8)) {
    inspectXml(document, extension, result);
    for (const pugi::xpath_node& found : document.select_nodes("//@* | //text()"))
      addIfPath(found.attribute() ? found.attribute().value() : found.node().value(), paths);
    result.isParsed = true;
  } else {
    inspectPlainText(text, extension, result);
  }
  if (extension != ".svg" && holdsCredential(text)) result.verdict = Verdict::HoldsCredential;
  result.paths.assign(paths.begin(), paths.end());
  const std::set<std::string> distinct(result.files.begin(), result.files.end());
  result.files.assign(distinct.begin(), distinct.end());
  return result;
}

// Only single values are touched, and the rest of the file keeps its bytes. A game's own data may hold a path that is
// part of its story, so there only those into somebody's home folder count.
std::string withPathsCut(std::string_view text, bool isJson, bool isExport) {
  static const RE2 kJsonString(R"(("(?:[^"\\]|\\.)*"))", RE2::Latin1);
  static const RE2 kValue(R"(([^"'<>\r\n]+))", RE2::Latin1);
  static const RE2 kAbsolute(R"([A-Za-z]:[\\/]|\\\\|[\\/](Users|home|Volumes|mnt)[\\/])", RE2::Latin1);
  static const RE2 kHome(R"([\\/](Users|home)[\\/])", RE2::Latin1);
  const RE2& suspect = isExport ? kAbsolute : kHome;
  if (!RE2::PartialMatch(pieceOf(text), suspect)) return std::string(text);

  std::string result;
  size_t copied = 0;
  re2::StringPiece rest = pieceOf(text);
  for (re2::StringPiece quoted; RE2::FindAndConsume(&rest, isJson ? kJsonString : kValue, &quoted);) {
    if (!RE2::PartialMatch(quoted, suspect)) continue;
    ignoringErrors([&] {
      const std::string_view whole(quoted.data(), quoted.size());
      const std::string value = isJson ? parseJson(whole).get<std::string>() : std::string(whole);
      const std::string cut = withoutAuthorPaths(value);
      if (cut == value) return;
      const size_t at = whole.data() - text.data();
      (result += text.substr(copied, at - copied)) += isJson ? toText(cut) : cut;
      copied = at + whole.size();
    });
  }
  return result += text.substr(copied);
}

}  // namespace

Inspection inspectData(ByteView bytes, const std::string& extension, bool removesAuthorPaths) {
  Inspection result = inspectText(bytes, extension);
  if (!removesAuthorPaths || result.verdict != Verdict::Ships) return result;
  const std::string_view text = asText(bytes);
  const std::string_view start = trimmed(text, "\xEF\xBB\xBF \t\r\n");
  std::string cleaned =
      withPathsCut(text, start.starts_with('{') || start.starts_with('['), result.format != Format::Unknown);
  if (cleaned == text) return result;
  result = inspectText(asBytes(cleaned), extension);
  result.cleaned = std::move(cleaned);
  return result;
}

}  // namespace smelt
