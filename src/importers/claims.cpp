#include "importers/claims.h"

#include <algorithm>

#include "core/json.h"
#include "core/text.h"

namespace smelt {

Json toJson(const ImageUse& use) {
  return {use.role, use.alphaCutoff, use.wrapS, use.wrapT, use.nearest, use.channels};
}

ImageUse imageUseOf(const Json& json) {
  return {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4), true, json.at(5)};
}

void addClaim(ImportContext& context, const std::string& path, const Claim& claim) {
  context.claim(path, toText(Json::array({claim.kind, toJson(claim.use), claim.detail})));
}

std::vector<Claim> claimsOn(ImportContext& context) {
  std::vector<Claim> claims;
  for (const std::string& text : context.claims()) {
    const Json json = parseJson(text);
    claims.push_back({json[0], imageUseOf(json[1]), json[2]});
  }
  return claims;
}

bool hasClaim(std::span<const Claim> claims, Claim::Kind kind) {
  return std::ranges::count(claims, kind, &Claim::kind) > 0;
}

std::string namedKey(const std::string& pathOrGuid) { return "named " + foldCase(pathOrGuid); }

void linkByName(ImportContext& context, Asset& asset, const std::string& pathOrGuid) {
  asset.links.push_back(pathOrGuid);
  context.state(namedKey(pathOrGuid), {});
}

}  // namespace smelt
