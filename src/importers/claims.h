#pragma once

#include "bake/image_uses.h"
#include "engine/importer.h"

namespace smelt {

/// How one asset uses another. The other's importer folds all claims on it into what it ships, in no order.
struct Claim {
  enum class Kind : uint8_t {
    Sampled,   // by a model's material
    Page,      // of a font, a sheet or a map, which names the file and relies on its exact pixels
    Named,     // by data of an unknown format, which may or may not load it by that name
    Feeds,     // is read into a model, and so is of no use to the game
    Material,  // is a model's editable material
    Packed,    // ships inside an atlas, an array or a sky
  };

  Kind kind = Kind::Feeds;
  ImageUse use = {};  // if sampled
  /// As JSON text. For an image that was extracted from the model, the model's `texture` settings; for a material,
  /// its fields as the model has them now. For a packed image it is the plain path of its packer.
  std::string detail = {};
};

void addClaim(ImportContext& context, const std::string& path, const Claim& claim);
std::vector<Claim> claimsOn(ImportContext& context);
bool hasClaim(std::span<const Claim> claims, Claim::Kind kind);

Json toJson(const ImageUse& use);
ImageUse imageUseOf(const Json& json);

/// The key of the fact that some data which ships holds that GUID.
inline std::string referenceKey(const std::string& guid) { return "refers " + guid; }
/// The key of the fact that an asset names that path or GUID. It is stated only in a project with entries.
std::string namedKey(const std::string& pathOrGuid);
/// For the Identify step: links the asset to another, and states that fact.
void linkByName(ImportContext& context, Asset& asset, const std::string& pathOrGuid);
/// The key of the fact that gives the GUID of an editable mesh or material.
inline std::string partGuidKey(const std::string& path) { return "part " + path; }

/// The name of the probe whose answer is the Oodle library's file, or empty.
constexpr std::string_view kOodleProbe = "oodle";

}  // namespace smelt
