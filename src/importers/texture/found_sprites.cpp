#include "importers/texture/found_sprites.h"

#include <set>

#include <fmt/core.h>

#include <utility>
#include "config/guid.h"
#include "core/json.h"
#include "core/text.h"
#include "image/aseprite.h"
#include "image/codec.h"
#include "importers/code_digests.h"

namespace smelt {
namespace {

std::string slicesKey(const std::string& path) { return "slices " + path; }

PixelRect rectOf(const Json& list, size_t first) {
  return {list[first], list[first + 1], list[first + 2], list[first + 3]};
}

void storeTimeline(const AsepriteTimeline& timeline, Json& facts) {
  int index = 0;
  for (const auto& [rect, milliseconds] : timeline.frames)
    facts["slices"].push_back({rect.x, rect.y, rect.width, rect.height, -1, 0, index++, milliseconds});
  for (const auto& [name, frames, repeats] : timeline.tags)
    facts["tags"].push_back(Json::array({name, frames, repeats}));
  if (!timeline.pivot) return;
  const PixelRect& frame = timeline.frames[0].rect;
  facts["pivot"] = {static_cast<double>(timeline.pivot->first) / frame.width,
                    static_cast<double>(timeline.pivot->second) / frame.height};
}

Record runSlicing(ImportContext& context, Asset& reader, const Source& image, SliceSettings settings) {
  settings.rows.clear();
  settings.fps = 0;
  const auto memory = [&] {
    const ImageInfo info = probeImage(readFile(image.file));
    return 2 * Image::kPixelBytes * info.width * info.height;
  };
  const auto slice = [&](ActionContext& job) {
    const SharedBytes bytes = job.files.read(image.file);
    const ImageInfo info = probeImage(*bytes);
    job.facts = {{"width", info.width}, {"height", info.height}, {"slices", Json::array()}, {"tags", Json::array()}};
    if (info.format == ImageFormat::Aseprite) {
      // A file of one frame may itself be a sheet.
      const AsepriteTimeline timeline = readAsepriteTimeline(*bytes);
      if (timeline.frames.size() > 1 || !settings.cuts()) return storeTimeline(timeline, job.facts);
    }
    for (const auto& [rect, row, column, index] : settings.cuts()
                                                      ? findSlices(decodeImage(*bytes), settings)
                                                      : std::vector<FoundSlice>{{{0, 0, info.width, info.height}}})
      job.facts["slices"].push_back({rect.x, rect.y, rect.width, rect.height, row, column, index, 0});
  };
  const Digest key =
      sha256Of({kAtlasCode, "slices", asText(image.content.digest.bytes), toText(valuesOf(declare(settings)))});
  return reader.take(context.run({key, image.file, image.content.digest, memory, slice}));
}

}  // namespace

bool isAsepriteName(std::string_view name) { return extensionOf(name) == ".aseprite" || extensionOf(name) == ".ase"; }

bool isAsepriteAskedFor(const Project& project, const Source& file) {
  const auto names = [&](const Rule& rule) {
    return globNamesAseprite(rule.match) && matchesAsset(rule.match, file.name());
  };
  const auto sets = [&](const char* key) { return file.sidecar && file.sidecar->contains(key); };
  return std::ranges::any_of(project.defaults, names) ||
         std::ranges::any_of(std::array{"type", "texture", "slice"}, sets);
}

bool globNamesAseprite(std::string_view glob) {
  const std::string extension = toLower(glob.substr(std::min(glob.rfind('.'), glob.size())));
  return extension.find("ase") != extension.npos && extension.find('/') == extension.npos;
}

SliceSettings sliceSettingsOf(const Source& image) {
  SliceSettings settings;
  image.settings.apply("slice", declare(settings));
  return settings;
}

bool findsOwnSprites(const Source& image) {
  const bool listsSprites = image.sidecar && image.sidecar->contains("sprites") && isSliced(image);
  const bool mayCut = image.settings.sets("", "slice") && sliceSettingsOf(image).cuts();
  return !listsSprites && (mayCut || isAsepriteName(image.path));
}

SpriteSheet spritesOf(ImportContext& context, Asset& reader, const Source& image) {
  SpriteSheet listed = inFile(image.sidecarName(), [&] { return spriteSheetOf(image); });
  if (!findsOwnSprites(image)) return listed;
  const SliceSettings settings = sliceSettingsOf(image);
  const Record record = runSlicing(context, reader, image, settings);
  const Json& facts = *record.facts;
  // The sidecar's own pivot and border serve every slice.
  Sprite common = listed.sliced ? Sprite() : listed.sprites[0];
  if (facts.contains("pivot") && !image.settings.sets("", "pivot"))
    common.pivot = {facts["pivot"][0], facts["pivot"][1]};

  SpriteSheet sheet{true, facts["width"], facts["height"]};
  const std::string stem = Path(image.path).stem().text();
  std::map<std::string, int> lengths;  // rows with one name continue each other
  for (const Json& slice : facts["slices"]) {
    Sprite& sprite = sheet.sprites.emplace_back(common);
    const int row = slice[4];
    sprite.name = row >= 0 && std::cmp_less(row, settings.rows.size()) && settings.rows[row] != stem
                      ? fmt::format("{}_{}", settings.rows[row], lengths[settings.rows[row]]++)
                      : fmt::format("{}_{}", stem, slice[6].get<int>());
    sprite.guid = deriveGuid(image.guid, sprite.name);
    sprite.rect = rectOf(slice, 0);
    sprite.milliseconds = slice[7];
    if (!facts["tags"].empty()) sprite.cues.emplace();
    if (row >= 0 && std::cmp_less(row, settings.rows.size()))
      sprite.cues = std::vector<Cue>{{settings.rows[row], slice[6]}};
  }
  if (sheet.sprites.size() == 1 && !settings.cuts())
    sheet.sprites[0].guid = deriveGuid(image.guid, sheet.sprites[0].name = stem);
  std::map<std::string, int> namesakes;
  for (const Json& tag : facts["tags"]) {
    const int seen = namesakes[tag[0]]++;
    const std::string name =
        seen == 0 ? tag[0].get<std::string>() : fmt::format("{} {}", tag[0].get<std::string>(), seen + 1);
    int position = 0;
    for (const size_t frame : tag[1]) {
      if (auto& cues = sheet.sprites[frame].cues) cues->push_back({name, position++, tag[2]});
    }
  }
  return sheet;
}

void stateExportedSlices(ImportContext& context, const std::string& pagePath, const std::string& slices) {
  context.state(slicesKey(pagePath), slices);
}

std::optional<SpriteSheet> exportedSpritesOf(ImportContext& context, const Source& image, Report& report) {
  if (isSliced(image) || findsOwnSprites(image)) return std::nullopt;
  const std::optional<std::string> stated = context.firstFact(slicesKey(image.path));
  ImageInfo info;
  // A page ships as it is, whatever it holds.
  if (!stated || !ignoringErrors([&] { info = probeImage(readFile(image.file)); })) return std::nullopt;
  SpriteSheet sheet{true, info.width, info.height};
  std::set<std::string> names;
  std::vector<std::string> dropped;
  for (const Json& slice : parseJson(*stated)) {
    Sprite sprite{deriveGuid(image.guid, slice["name"].get<std::string>()),
                  slice["name"],
                  rectOf(slice["rect"], 0),
                  {slice["pivot"][0], slice["pivot"][1]}};
    sprite.rotated = slice["rotated"];
    sprite.milliseconds = slice["milliseconds"];
    if (slice.contains("cues")) sprite.cues.emplace();
    for (const Json& cue : slice.value("cues", Json::array())) sprite.cues->push_back({cue[0], cue[1]});
    if (slice.contains("trim")) sprite.trim = rectOf(slice["trim"], 0);
    const bool isUsable = liesWithin(sprite.rect, info.width, info.height) && names.insert(sprite.name).second;
    isUsable ? sheet.sprites.push_back(std::move(sprite)) : dropped.push_back(sprite.name);
  }
  if (!dropped.empty()) {
    report.note("sprite.unusable",
                fmt::format("the manifest lacks these slices of its sheet, which leave the image or repeat a name: {}",
                            listNames(dropped)));
  }
  return sheet.sprites.empty() ? std::nullopt : std::optional(std::move(sheet));
}

}  // namespace smelt
