#include "importers/sky/sky_importer.h"

#include <fmt/core.h>

#include "core/json.h"
#include "core/report_json.h"
#include "engine/manifest.h"
#include "importers/claims.h"
#include "importers/code_digests.h"
#include "importers/originals.h"
#include "importers/packing.h"
#include "sky/bake.h"

namespace smelt {
namespace {

SkySettings skySettingsOf(const Source& source) {
  SkySettings settings;
  source.settings.apply("environment", declare(settings));
  return settings;
}

// The six faces, of which the first stands for the sky. Empty for another layout.
struct SkyFaces {
  std::vector<Path> files;
};

void shipOriginal(Asset& asset, std::string_view type) {
  asset.outputs = {outputOfOriginal(asset)};
  asset.entries = {makeEntry(asset.guid, asset.path, type, asset.outputs, Json::object())};
}

// A record without blobs is of a file that ships as it is.
void bakeSkyFiles(ByteView own, std::span<const Path> faces, SkySettings settings, bool mayBeSky, ActionContext& job) {
  if (settings.layout == SkyLayout::Auto) {
    const HdrInfo info = probeHdr(own);
    if (!mayBeSky && hasPanoramaShape(info))
      job.report.note("hdr.flat", "has a panorama's shape, but its name tells of data, so it ships as it is",
                      "To make a sky of it, set \"layout\" to \"panorama\".");
    if (!mayBeSky || !hasPanoramaShape(info)) return checkHdrIsWhole(own);
    if (!info.isReadable) {
      job.facts["unreadable"] = true;
      return job.report.warn("hdr.copied", "ships as it is, since smelt cannot decode this kind of EXR file",
                             "To make a sky of it, export it with ZIP or PIZ compression, or as a .hdr file.");
    }
    settings.layout = SkyLayout::Panorama;
  }
  std::vector<HdrImage> images;
  images.push_back(decodeHdr(own, job.report));
  for (const Path& face : faces.subspan(faces.empty() ? 0 : 1))
    images.push_back(inFile(face.filename().text(), [&] { return decodeHdr(*job.files.read(face), job.report); }));
  const BakedSky sky = bakeSky(images, settings, SkyParts::Needed);
  Report figures;
  reportSky(sky, figures);
  job.facts = parseJson(renderJson(figures));
  for (const char* key : {"ok", "messages"}) job.facts.erase(key);
  for (const SkyFile& file : sky.files) {
    job.add(file.bytes);
    job.facts["files"].push_back({file.isLighting ? "ibl" : "sky", file.variant, file.gpuBytes});
  }
}

}  // namespace

bool isHdrName(std::string_view name) { return extensionOf(name) == ".hdr" || extensionOf(name) == ".exr"; }

bool isMarkedAsSky(const Source& image) {
  if (!image.settings.sets("environment", "layout")) return false;
  const SkySettings settings = skySettingsOf(image);
  return settings.layout != SkyLayout::Auto && settings.layout != SkyLayout::Flat && settings.format != SkyFormat::Copy;
}

void readSky(ImportContext& context, Asset& asset) {
  const SkySettings settings = skySettingsOf(asset);
  if (settings.layout != SkyLayout::Faces || settings.format == SkyFormat::Copy) return;
  std::vector<Path>& faces = asset.kept<SkyFaces>().files;
  context.withFiles([&](Files& files) { faces = findFaces(asset.file, files); });
  if (faces[0] != Path(asset.file)) return;
  for (const Path& face : std::span(faces).subspan(1)) {
    const std::string path = context.sourcePathOf(face);
    if (!path.empty()) claimAsPacked(context, asset, path);
  }
}

void encodeSky(ImportContext& context, Asset& asset) {
  SkySettings settings = skySettingsOf(asset);
  const std::vector<Path> faces = asset.kept<SkyFaces>().files;
  const bool isLaterFace = !faces.empty() && faces[0] != Path(asset.file);
  if (!solePackersOf(context, asset).empty()) return asset.holdBack();
  if (isLaterFace && !hasClaim(claimsOn(context), Claim::Kind::Packed))
    throw Error("sky.layout", fmt::format("is a face of the sky that {} stands for", faces[0].filename().text()),
                "Set the layout on that file.");
  if (settings.format == SkyFormat::Copy) return shipOriginal(asset, "environment");
  if (settings.layout == SkyLayout::Flat || isLaterFace) return shipOriginal(asset, "texture");

  const bool mayBeSky = !namesData(Path(asset.path).filename().text());
  std::string key = toText(valuesOf(declare(settings))) + (mayBeSky ? "" : "data");
  for (const Path& face : faces) key += context.contentOf(face).digest.hex();
  const auto memory = [&] {
    HdrInfo info;
    ignoringErrors([&] { info = probeHdr(readFile(asset.file)); });
    return asset.content.size + skyBakeMemory(std::max<size_t>(faces.size(), 1) * info.width * info.height, settings);
  };
  const Record record = bakeSource(context, asset, kSkyCode, key, memory, [&](ByteView bytes, ActionContext& job) {
    bakeSkyFiles(bytes, faces, settings, mayBeSky, job);
  });
  Json facts = *record.facts;
  if (record.blobs.empty()) return shipOriginal(asset, facts.contains("unreadable") ? "environment" : "texture");

  for (const Json& file : facts["files"]) {
    const std::string part = file[0];
    const std::string variant = file[1];
    const Blob& blob = record.blobs[asset.outputs.size()];
    asset.outputs.push_back(context.outputOf(fmt::format("{}~{}~{}.ktx2", asset.path, part, variant), blob));
    Json& figures = facts["variants"][variant];
    if (figures.is_null()) figures = {{"sky", asset.outputs.back().path}, {"bytes", 0}, {"gpuBytes", 0}};
    figures[part] = asset.outputs.back().path;
    figures["bytes"] = figures["bytes"].get<size_t>() + blob.size;
    figures["gpuBytes"] = figures["gpuBytes"].get<size_t>() + file[2].get<size_t>();
  }
  facts.erase("files");
  for (const Path& face : faces) statePacked(context, asset, context.sourcePathOf(face));
  asset.measures.noteImage(facts["size"], facts["size"]);
  if (isWantedByName(context, asset)) asset.outputs.push_back(outputOfOriginal(asset));
  asset.entries = {
      makeEntry(asset.guid, asset.path, "environment", asset.outputs, {{"environment", std::move(facts)}})};
}

size_t costOfSky(Asset& asset) {
  const size_t size = skySettingsOf(asset).size;
  return kCubeFaces * size * size;
}

}  // namespace smelt
