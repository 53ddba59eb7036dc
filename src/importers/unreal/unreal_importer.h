#pragma once

#include "engine/importer.h"

/// Unreal packages, of which only the header tells what they are.
namespace smelt {

enum class PackageKind : uint8_t { Model, Other };

/// The Identify step. A mesh, a clip or a level is to go on as any model does.
PackageKind identifyPackage(ImportContext& context, Asset& package);
/// The Encode step: a texture that no mesh took ships as an image does, and nothing else ships.
void encodePackage(ImportContext& context, Asset& package);
size_t costOfPackage(Asset& package);

}  // namespace smelt
