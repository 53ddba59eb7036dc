#include "importers/packing.h"

#include <algorithm>
#include "core/json.h"
#include "core/text.h"
#include "engine/manifest.h"
#include "importers/claims.h"
#include "importers/kept_names.h"
#include "importers/originals.h"

namespace smelt {
namespace {

std::string packedKey(const std::string& packer, const std::string& path) { return "packed " + path + " in " + packer; }

}  // namespace

void claimAsPacked(ImportContext& context, const Asset& packer, const std::string& path) {
  addClaim(context, path, {Claim::Kind::Packed, {}, packer.path});
}

void statePacked(ImportContext& context, const Asset& packer, const std::string& path) {
  context.state(packedKey(packer.path, path), {});
}

std::vector<std::string> solePackersOf(ImportContext& context, const Asset& asset) {
  std::vector<std::string> packers;
  for (const Claim& claim : claimsOn(context)) {
    if (claim.kind != Claim::Kind::Packed) return {};
    packers.push_back(claim.detail);
  }
  const bool isNeeded = !packers.empty() && (keepsNames(asset) || isWantedByName(context, asset) ||
                                             context.firstFact(referenceKey(toLower(asset.guid))));
  return isNeeded ? std::vector<std::string>() : packers;
}

void dropPackedFiles(ImportContext& context, Asset& asset, const std::vector<std::string>& packers) {
  for (const std::string& packer : packers) context.awaitEncoding(packer);
  const auto holdsIt = [&](const std::string& packer) {
    return context.firstFact(packedKey(packer, asset.path)).has_value();
  };
  if (packers.empty() || !std::ranges::all_of(packers, holdsIt)) return;
  ManifestEntry& entry = asset.entries[0];
  Json fields{{"packedIn", packers}, {"hash", entry.hash}};
  if (const Json old = parseJson(entry.text); old.contains("animations")) fields["animations"] = old["animations"];
  entry = makeEntry(asset.guid, asset.path, entry.type, {}, std::move(fields));
  asset.outputs.clear();
  asset.measures = {};
}

}  // namespace smelt
