#include "importers/data/data_importer.h"

#include <fmt/core.h>

#include "config/guid.h"
#include "core/json.h"
#include "core/text.h"
#include "engine/manifest.h"
#include "image/metadata.h"
#include "importers/claims.h"
#include "importers/code_digests.h"
#include "importers/data/file_types.h"
#include "importers/data/gitignore.h"
#include "importers/data/inspect.h"
#include "importers/data/private_data.h"
#include "importers/originals.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/shipped_images.h"
#include "importers/texture/texture_importer.h"
#include "io/load_model.h"

namespace smelt {
namespace {

constexpr FileType kIncludedFile{"file", FileType::Kind::Art};
// For the text and its parsed form.
constexpr size_t kMemoryPerTextByte = 8;

struct DataState {
  const FileType* type = nullptr;
  Record record;
};

std::string lowerNameOf(const Asset& asset) { return toLower(Path(asset.path).filename().text()); }

void storeInspection(const Inspection& inspection, ActionContext& job) {
  if (inspection.verdict != Inspection::Verdict::Ships) job.facts["verdict"] = inspection.verdict;
  if (inspection.format != Inspection::Format::Unknown) job.facts["format"] = inspection.format;
  if (!inspection.id.empty()) job.facts["id"] = inspection.id;
  if (!inspection.guids.empty()) job.facts["guids"] = inspection.guids;
  if (!inspection.files.empty()) job.facts["files"] = inspection.files;
  if (!inspection.paths.empty()) job.facts["paths"] = inspection.paths;
  if (!inspection.slices.empty()) job.facts["slices"] = inspection.slices;
  if (inspection.isParsed) job.facts["parsed"] = true;
  if (!inspection.cleaned) return;
  job.add(asBytes(*inspection.cleaned));
  job.report.note("data.author-paths", "held paths of its author's machine, which ship as file names only",
                  "To ship it as it is, name it under \"include\" in smelt.json.");
}

Record runInspection(ImportContext& context, Asset& asset, bool isText) {
  const std::string extension = extensionOf(asset.file);
  // Reading refuses a Git LFS pointer.
  const bool isRead = isText || extension == ".apng" || asset.content.size <= kMaxLfsPointerBytes;
  const auto inspect = [&](ActionContext& job) {
    const SharedBytes bytes = isRead ? job.files.read(asset.file) : nullptr;
    if (isText) storeInspection(inspectData(*bytes, extension, !asset.isIncluded), job);
    if (extension == ".apng") job.add(withoutMetadata(*bytes));
  };
  return asset.take(context.run(
      {sha256Of({kDataCode, asText(asset.content.digest.bytes), extension, asset.isIncluded ? "included" : ""}),
       asset.file, asset.content.digest, [&] { return isText ? kMemoryPerTextByte * asset.content.size : 0; },
       inspect}));
}

Inspection::Format formatOf(const Record& record) { return record.facts->value("format", Inspection::Format::Unknown); }

bool adviseExport(Asset& asset) {
  try {
    rejectAuthoringFormat(asset.file);
    return false;
  } catch (const Error& error) {
    asset.report.warn(error.code(), error.message().text + "; it does not ship", error.message().advice);
    return true;
  }
}

void reportMissingImage(ImportContext& context, Asset& asset, const std::string& name, const Path& file, bool fails) {
  bool exists = false;
  context.withFiles([&](Files& files) { exists = files.exists(file); });
  const std::string cause = fmt::format("names the image \"{}\", which is {}", name, exists ? "excluded" : "missing");
  const std::string advice = exists ? "" : "The name must match in letter case too.";
  if (fails) throw Error("file.missing", cause, advice);
  asset.report.warn("data.missing-image", cause, advice);
}

// A path may start from the file's folder, from the source folder, or from wherever the game serves that, as
// "assets/hero.glb" does. Shipping too much is the lesser harm, so every reading of it counts.
void linkToNamedAssets(ImportContext& context, Asset& asset, const DataState& state) {
  const Json& facts = *state.record.facts;
  for (const std::string& guid : facts.value("guids", std::vector<std::string>())) linkByName(context, asset, guid);
  for (const std::string& name : facts.value("paths", std::vector<std::string>())) {
    const std::string path = toNfc(withForwardSlashes(name));
    linkByName(context, asset, (Path(asset.path).parent() / path).normal());
    const std::string rooted = '/' + path;
    for (size_t slash = 0; slash != rooted.npos; slash = rooted.find('/', slash + 1))
      linkByName(context, asset, rooted.substr(slash));
  }
  const bool mayNameFiles =
      state.type == &kIncludedFile || (state.type->isText && state.type->kind == FileType::Kind::Data);
  if (mayNameFiles && !facts.contains("parsed") && !facts.contains("format") && extensionOf(asset.file) != ".csv" &&
      isEntry(context.project(), asset.path, asset.guid)) {
    asset.report.warn("project.entry-not-followed",
                      "is an entry that smelt cannot read as JSON or XML, so it reaches nothing",
                      "List what it loads as entries too.");
  }
}

void claimNamedFile(ImportContext& context, Asset& asset, const std::string& path, Claim::Kind kind,
                    const std::string& slices) {
  asset.links.push_back(path);
  if (!isImageName(path)) return;
  addClaim(context, path, {kind});
  if (!slices.empty()) stateExportedSlices(context, path, slices);
}

// What the user has not edited follows the model, whose fixes or source may have changed since it was imported.
std::optional<std::string> refreshedMaterial(const Asset& asset, const Json& fresh) {
  Json file;
  ignoringErrors([&] { file = parseJson(asText(readFile(asset.file))); });
  if (!file.contains("imported") || !file["imported"].is_object()) return std::nullopt;
  bool changed = false;
  for (const auto& item : fresh.items()) {
    const Json own = file.value(item.key(), Json());
    if (own != file["imported"].value(item.key(), Json()) || own == item.value()) continue;
    file[item.key()] = file["imported"][item.key()] = item.value();
    changed = true;
  }
  return changed ? std::optional(toPrettyText(file)) : std::nullopt;
}

Output outputOfData(ImportContext& context, const Asset& asset, const Record& record, std::span<const Claim> claims) {
  if (!record.blobs.empty()) return context.outputOf(asset.path, record.blobs[0]);
  for (const Claim& claim : claims) {
    const auto text =
        claim.kind == Claim::Kind::Material ? refreshedMaterial(asset, parseJson(claim.detail)) : std::nullopt;
    if (text) return outputOfText(asset.path, *text);
  }
  return {{asset.path, asset.content}, {}, asset.file};
}

}  // namespace

bool isDataName(std::string_view name) { return fileTypeOf(name) || isAuthoringFormat(name); }

void identifyData(ImportContext& context, Asset& asset) {
  const std::string name = lowerNameOf(asset);
  const FileType* type = fileTypeOf(name);
  if (asset.isIncluded && (!type || type->kind == FileType::Kind::ModelPart)) type = &kIncludedFile;
  if (!type) return asset.holdBack(adviseExport(asset) ? "" : kNoAsset);
  if (!asset.isIncluded && isPrivateName(name)) return asset.holdBack(kNoAsset);
  DataState& state = asset.kept<DataState>();
  state.type = type;
  if (type->kind == FileType::Kind::ModelPart) return;

  state.record = runInspection(context, asset, type->isText);
  const Json& facts = *state.record.facts;
  asset.holdsOwnGuid = facts.contains("id");
  if (asset.holdsOwnGuid) asset.guid = facts["id"];
  if (!context.project().entries.empty()) linkToNamedAssets(context, asset, state);
  if (asset.isIncluded) return;

  const auto verdict = facts.value("verdict", Inspection::Verdict::Ships);
  if (verdict == Inspection::Verdict::HoldsCredential) {
    asset.report.note("data.credential", "seems to hold a key, a token or a password, and does not ship",
                      "If players may read it, name it under \"include\" in smelt.json.");
    return asset.holdBack();
  }
  if (verdict == Inspection::Verdict::NoAsset) return asset.holdBack(kNoAsset);
  const bool isData = type->kind == FileType::Kind::Data && formatOf(state.record) != Inspection::Format::Font;
  if (isData) context.probe(std::string(kGitIgnoreProbe));
  if (isData && context.shared<GitIgnores>()->ignores(context.project().root, asset.file)) {
    asset.report = {};
    asset.holdBack(kIgnoredByGit);
  }
}

// A page ships as it is, under its own name, so the file that names it needs no change and its texels stay exact.
void readData(ImportContext& context, Asset& asset) {
  const DataState& state = asset.kept<DataState>();
  if (!state.record.facts) return;
  const Inspection::Format format = formatOf(state.record);
  for (const std::string& guid : state.record.facts->value("guids", std::vector<std::string>())) {
    if (isDerivedGuid(guid) && guid != toLower(asset.guid)) context.state(referenceKey(guid), {});
  }
  for (const std::string& name : state.record.facts->value("paths", std::vector<std::string>())) {
    if (mayShipByName(name)) stateMention(context, name);
  }
  const std::vector<std::string> names = state.record.facts->value("files", std::vector<std::string>());
  std::vector<std::string> slices = state.record.facts->value("slices", std::vector<std::string>());
  if (names.size() > slices.size()) slices.assign(names.size(), {});
  bool hasPage = false;
  for (size_t page = 0; page < names.size(); ++page) {
    const std::string& name = names[page];
    if (name.empty() || name.find("://") != name.npos || name.starts_with("data:") || name.find('\0') != name.npos)
      continue;
    const Path file = (Path(asset.file).parent() / withForwardSlashes(name)).normal();
    const std::string path = context.sourcePathOf(file);
    const bool isPage = format == Inspection::Format::Font || format == Inspection::Format::JsonSheet;
    if (path.empty() && (isPage || (format == Inspection::Format::Export && isImageName(name))))
      reportMissingImage(context, asset, name, file, isPage);
    if (path.empty()) continue;
    claimNamedFile(context, asset, path, format == Inspection::Format::Unknown ? Claim::Kind::Named : Claim::Kind::Page,
                   slices[page]);
    hasPage = true;
  }
  // Sheets are often renamed after their export, and their loaders are given the page beside them.
  const std::string twin = slices.size() != 1 || slices[0].empty() || hasPage
                               ? ""
                               : context.sourcePathOf(Path(asset.file).withExtension(".png"));
  if (!twin.empty()) claimNamedFile(context, asset, twin, Claim::Kind::Page, slices[0]);
  if (state.type->name == "material" || state.type->name == "mesh") context.state(partGuidKey(asset.path), asset.guid);
}

void encodeData(ImportContext& context, Asset& asset) {
  const DataState& state = asset.kept<DataState>();
  const std::vector<Claim> claims = claimsOn(context);
  const bool feeds = hasClaim(claims, Claim::Kind::Feeds) && !asset.isIncluded;
  if (state.type->kind == FileType::Kind::ModelPart) return asset.holdBack(feeds ? "" : kNoAsset);
  // A game may well load an image that a model uses too, and it reads an editable material.
  if (feeds && state.type->kind == FileType::Kind::Data && state.type->name != "material") return asset.holdBack();
  asset.outputs = {outputOfData(context, asset, state.record, claims)};
  asset.entries = {makeEntry(asset.guid, asset.path, state.type->name, asset.outputs, Json::object())};
  if (hasClaim(claims, Claim::Kind::Sampled)) stateSampledImage(context, asset.path, {{asset.guid, asset.outputs[0]}});
}

size_t costOfData(Asset& asset) {
  constexpr size_t kBytesCopiedPerCost = 100;
  return asset.content.size / kBytesCopiedPerCost;
}

}  // namespace smelt
