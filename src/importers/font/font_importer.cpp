#include "importers/font/font_importer.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/decode_text.h"
#include "core/encoding.h"
#include "core/json.h"
#include "core/text.h"
#include "engine/manifest.h"
#include "font/glyph_atlas.h"
#include "image/lossless.h"
#include "importers/code_digests.h"
#include "importers/data/private_data.h"
#include "importers/named_files.h"
#include "importers/originals.h"

namespace smelt {
namespace {

constexpr std::array<std::string_view, 3> kFontRivals{".ttf", ".otf", ".woff2"};
// For the tables, and for Brotli's search at its best.
constexpr size_t kFontMemory = size_t{128} << 20;

// JSON may spell a character as an escape.
std::string textOfFile(ByteView bytes, const Path& file) {
  std::string text = decodeText(bytes);
  if (extensionOf(file) == ".json") text = toText(parseJson(text));
  if (!isUtf8(text)) throw Error("text.encoding", "is not UTF-8, so its characters are unknown", "Save it as UTF-8.");
  // A subset would tell which characters the secret has.
  if (isPrivateName(toLower(file.filename().text())) || file.filename().text().starts_with('.') ||
      holdsCredential(text))
    throw Error("settings.invalid", "seems to hold a secret, and cannot be among a font's \"textFiles\"");
  return toNfc(text) + text;
}

Characters charactersOfFiles(ImportContext& context, const Asset& asset, std::span<const std::string> names) {
  Characters characters;
  context.withFiles([&](Files& files) {
    for (const std::string& name : names) {
      const Path file = fileNamedBy(asset, name, context.project(), files);
      for (const char32_t each : codePointsOf(inFile(file, [&] { return textOfFile(*files.read(file), file); }))) {
        if (each >= ' ') characters.insert(each);
      }
    }
  });
  return characters;
}

// Empty if no setting chooses.
std::optional<Characters> chosenCharacters(const Font& font, const FontSettings& settings, const Characters& used,
                                           Report& report) {
  if (settings.ranges.empty() && settings.textFiles.empty()) return std::nullopt;
  const Characters all = font.characters();
  Characters chosen = charactersInRanges(all, settings.ranges);
  if (all.contains(' ')) chosen.insert(' ');
  std::vector<std::string> missing;
  for (const char32_t each : used)
    all.contains(each) ? void(chosen.insert(each)) : missing.push_back(fmt::format("U+{:04X}", uint32_t{each}));
  if (!missing.empty())
    report.warn("font.missing-glyphs",
                fmt::format("has no glyphs for {}, which its text files use", listNames(missing)));
  return chosen;
}

void bakeWoff2(const Font& font, const std::optional<Characters>& chosen, ActionContext& job) {
  const Bytes subset = chosen ? font.subset(*chosen) : Bytes();
  const Font shipped(chosen ? ByteView(subset) : font.bytes());
  job.facts["glyphs"] = shipped.glyphCount();
  job.facts["characters"] = shipped.characters().size();
  job.add(shipped.toWoff2());
}

void bakeGlyphAtlas(const Font& font, std::optional<Characters> chosen, const FontSettings& settings,
                    ActionContext& job) {
  constexpr size_t kMostUnasked = 1024;
  if (!chosen) {
    chosen = font.characters();
    if (chosen->size() > kMostUnasked) {
      job.report.note("font.atlas-characters",
                      fmt::format("has {} characters, of which its atlas holds only those of Latin-1", chosen->size()),
                      "Choose others with \"ranges\" or \"textFiles\".");
      chosen->erase(chosen->upper_bound(0xFF), chosen->end());
    }
  }
  chosen->erase(chosen->begin(), chosen->lower_bound(' '));
  const GlyphAtlas atlas = drawGlyphAtlas(font, *chosen, settings);
  job.facts["atlas"] = {{"size", settings.size},
                        {"characters", atlas.glyphs.size()},
                        {"kernings", atlas.kernings.size()},
                        {"width", atlas.pages[0].width},
                        {"height", atlas.pages[0].height}};
  job.add(asBytes(bmFontOf(atlas, font.family(), settings)));
  for (const Image& page : atlas.pages) job.add(encodeSmallPng(page));
}

// `blobs` are the XML and then the pages.
void shipGlyphAtlas(ImportContext& context, Asset& asset, std::span<const Blob> blobs, const std::string& kind,
                    Json& facts) {
  const size_t first = asset.outputs.size();
  std::vector<std::string> names;
  for (const Blob& page : blobs.subspan(1)) {
    const std::string path = fmt::format("{}~{}{}.png", asset.path, kind, names.size());
    asset.outputs.push_back(context.outputOf(path, page));
    facts["pages"].push_back(path);
    names.push_back(escapeUri(Path(path).filename().text()));
  }
  const Output xml =
      outputOfText(fmt::format("{}~{}.xml", asset.path, kind), withPageNames(asText(context.load(blobs[0])), names));
  asset.outputs.insert(asset.outputs.begin() + static_cast<ptrdiff_t>(first), xml);
  facts.update({{"kind", kind}, {"file", xml.path}});
  asset.measures.noteImage(facts["width"], facts["height"]);
}

}  // namespace

bool isFontName(std::string_view name) { return extensionOf(name) == ".ttf" || extensionOf(name) == ".otf"; }

void encodeFont(ImportContext& context, Asset& asset) {
  FontSettings settings;
  asset.settings.apply("font", declare(settings));
  const bool converts = settings.format == FontFormat::Woff2;
  const bool draws = settings.atlas != FontAtlasKind::None;
  const Characters used = converts || draws ? charactersOfFiles(context, asset, settings.textFiles) : Characters();
  const Json values = valuesOf(declare(settings));
  const auto bake = [&](ByteView bytes, ActionContext& job) {
    if (isPackedFont(bytes) || !(converts || draws)) return;
    const Font font(bytes);
    job.facts = {{"family", font.family()}, {"style", font.style()}};
    const std::optional<Characters> chosen = chosenCharacters(font, settings, used, job.report);
    if (converts) bakeWoff2(font, chosen, job);
    if (draws) bakeGlyphAtlas(font, chosen, settings, job);
  };
  const Record record = bakeSource(
      context, asset, kFontCode, toText(values) + toText(std::vector<uint32_t>(used.begin(), used.end())),
      [&] { return kFontMemory + 8 * asset.content.size; }, bake);

  Json facts = *record.facts;
  const bool isConverted = converts && !record.blobs.empty();
  asset.outputs = {
      isConverted ? context.outputOf(convertedNameOf(context, asset, "woff2", ".woff2", kFontRivals), record.blobs[0])
                  : outputOfOriginal(asset)};
  facts.update({{"format", isConverted ? "woff2" : "copy"}, {"bytes", asset.outputs[0].content.size}});
  if (facts.contains("atlas"))
    shipGlyphAtlas(context, asset, std::span(record.blobs).subspan(isConverted ? 1 : 0), values["atlas"],
                   facts["atlas"]);
  if (isConverted && isWantedByName(context, asset)) asset.outputs.push_back(outputOfOriginal(asset));
  asset.entries = {makeEntry(asset.guid, asset.path, "font", asset.outputs, {{"font", std::move(facts)}})};
}

size_t costOfFont(Asset& asset) {
  constexpr size_t kCostPerByte = 20;
  return kCostPerByte * asset.content.size;
}

}  // namespace smelt
