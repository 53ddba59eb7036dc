#pragma once

#include "engine/importer.h"

/// An image whose pixels ship inside another asset, such as an atlas, does not also ship by itself.
namespace smelt {

/// For the Read step of the asset that packs the source at `path`.
void claimAsPacked(ImportContext& context, const Asset& packer, const std::string& path);
/// For its Encode step, once it has found room for all of that image.
void statePacked(ImportContext& context, const Asset& packer, const std::string& path);

/// From the Encode step on: the paths of the assets that have claimed this one as packed, if nothing else needs it.
std::vector<std::string> solePackersOf(ImportContext& context, const Asset& asset);
/// For the Link step: takes the files out of the asset and its entry, if each of those packers holds it.
void dropPackedFiles(ImportContext& context, Asset& asset, const std::vector<std::string>& packers);

}  // namespace smelt
