#pragma once

#include <array>
#include <cstdint>
#include <map>

namespace smelt::unreal {

using Guid = std::array<uint32_t, 4>;

/// A package's version numbers, and every difference of layout that follows from them.
struct Versions {
  int32_t legacy = 0;  // falls with each change to the summary's start: -8 came with 5.0 and -9 with 5.6
  int32_t ue4 = 0;
  int32_t ue5 = 0;
  std::map<Guid, int32_t> custom;

  bool isUnversioned() const { return ue4 == 0 && ue5 == 0; }
  bool isUe4() const { return ue5 == 0; }
  /// The editor saves a package again only when it changes, so a project of 4.27 holds templates as old as 4.4.
  bool isReadable() const { return isUe4() ? legacy <= -3 && ue4 >= 385 && ue4 <= 522 : ue5 >= 1003 && ue5 <= 1018; }

  // The summary.
  bool hasUe3Version() const { return legacy != -4; }
  bool hasUe5Version() const { return legacy <= -8; }
  bool hasPlainCustomVersions() const { return legacy <= -6; }
  bool hasTextureAllocations() const { return legacy > -7; }
  bool hasSavedHash() const { return ue5 >= 1016; }
  bool hasSoftObjectPaths() const { return ue5 >= 1008; }
  bool hasLocalizationId() const { return ue4 >= 516; }
  bool hasGatherableText() const { return ue4 >= 459; }
  bool hasVerseCells() const { return ue5 >= 1015; }
  bool hasMetaDataOffset() const { return ue5 >= 1014; }
  bool hasSearchableNames() const { return ue4 >= 510; }
  bool hasTypeHierarchies() const { return ue5 >= 1018; }
  bool hasPersistentGuid() const { return ue4 >= 518; }
  bool hasOwnerGuid() const { return ue4 >= 518 && ue4 < 520; }
  bool hasCompatibleEngine() const { return ue4 >= 444; }

  // The tables.
  bool hasNameHashes() const { return ue4 >= 504; }
  bool hasImportPackage() const { return ue4 >= 520; }
  bool hasTemplates() const { return ue4 >= 508; }
  bool hasWideExportSizes() const { return ue4 >= 511; }
  bool hasAssetFlag() const { return ue4 >= 485; }
  bool hasPreloadDependencies() const { return ue4 >= 507; }
  bool hasExportGuid() const { return ue5 < 1005; }
  bool hasInheritedFlag() const { return ue5 >= 1006; }
  bool hasScriptOffsets() const { return ue5 >= 1010; }
  bool hasDependencyOffset() const { return ue4 >= 521; }

  // Properties.
  bool hasStructGuids() const { return ue4 >= 441; }
  bool hasInnerTags() const { return ue4 >= 500; }
  bool hasPropertyGuids() const { return ue4 >= 503; }
  bool hasContainerTypes() const { return ue4 >= 509; }
  bool hasNamedSoftPaths() const { return ue4 >= 514; }
  bool hasDoubleVectors() const { return ue5 >= 1004; }
  bool hasTagExtensions() const { return ue5 >= 1011; }
  bool hasTypeTrees() const { return ue5 >= 1012; }

  // Materials.
  bool hasBareWires() const { return of(kCore) >= 1; }
  bool hasNamedWires() const { return of(kFramework) >= 31; }

  // Clips.
  bool hasCurveIds() const { return ue4 >= 388 && of(kFramework) < 7; }

  // Static meshes.
  bool hasTaggedSectionInfo() const { return of(kEditor) >= 15; }
  bool hasRawMeshes() const { return of(kEditor) < 28; }
  bool hasDescriptionGuid() const { return of(kEditor) >= 29; }
  bool hasDescriptionHashFlag() const { return of(kEnterprise) >= 8; }
  bool hasPolygonHoles() const { return of(kEditor) < 30; }
  bool hasDescriptionTriangles() const { return of(kEditor) >= 35; }
  bool hasRepeatedNameCounts() const { return of(kFortnite) > 225; }  // came between 5.7 and 5.8

  // Skeletal meshes.
  bool hasSlotNames() const { return of(kEditor) >= 8; }
  bool hasOptionalImportedNames() const { return of(kCore) >= 3; }
  bool hasUvDensities() const { return of(kRendering) >= 10; }
  bool hasOverlayMaterials() const { return of(kFortnite) >= 196; }
  bool hasModelStripFlags() const { return of(kFortnite) >= 22; }
  bool hasChunks() const { return of(kSkeletal) < 1; }
  bool hasRigidVertices() const { return of(kSkeletal) < 2; }
  bool hasVertexCounts() const { return of(kSkeletal) >= 4; }
  bool hasClothGuids() const { return of(kSkeletal) >= 8; }
  bool hasSizedIndices() const { return of(kSkeletal) < 12; }
  bool hasTriangleSorting() const { return of(kSkeletal) < 13; }
  bool hasClothSections() const { return of(kSkeletal) < 14; }
  bool hasEarlyDisabledFlag() const { return of(kSkeletal) < 15; }
  bool hasLastLod() const { return of(kSkeletal) >= 16; }
  bool hasClothLodFlag() const { return of(kSkeletal) < 18; }
  bool hasTangentFlag() const { return of(kTangents) >= 1; }
  bool hasTangentMask() const { return of(kTangents) >= 2; }
  bool hasRayTracingFlag() const { return of(kMain5) >= 54; }
  bool hasFloatNormals() const { return of(kRendering) >= 26; }
  bool hasWideBoneIndices() const { return of(kAnimation) >= 4; }
  bool hasTwelveInfluences() const { return of(kAnimation) >= 5; }
  bool hasWideWeights() const { return of(kMain5) >= 90; }
  bool hasClothLods() const { return of(kRelease5) >= 15; }
  bool hasOverlappingVertices() const { return of(kOverlaps) >= 1; }
  bool hasDisabledFlag() const { return of(kRelease) >= 12; }
  bool hasUserSections() const { return of(kEditor) >= 37; }
  bool hasMorphCookedFlag() const { return of(kFortnite) >= 211; }
  bool hasMorphStrippedFlag() const { return of(kSpecial5) >= 8; }

  // Components.
  bool hasModifiedMembers() const { return of(kFortniteRelease) >= 4; }
  bool hasBoundsFlag() const { return of(kSpecial5) >= 2; }
  bool hasSeparateLightmaps() const { return of(kRendering) >= 9; }
  bool hasPaintTextureFlag() const { return of(kFortnite) >= 166; }
  bool hasInstancesCookedFlag() const { return of(kFortnite) >= 11 || of(kEditor) >= 24; }
  bool hasOwnInstancesFlag() const { return of(kFortnite) >= 115; }

 private:
  // Each of Epic's teams numbers its own changes.
  static constexpr Guid kAnimation{0xAF43A65D, 0x7FD34947, 0x98733E8E, 0xD9C1BB05};
  static constexpr Guid kCore{0x375EC13C, 0x06E448FB, 0xB50084F0, 0x262A717E};
  static constexpr Guid kEditor{0xE4B068ED, 0xF49442E9, 0xA231DA0B, 0x2E46BB41};
  static constexpr Guid kEnterprise{0x9DFFBCD6, 0x494F0158, 0xE2211282, 0x3C92A888};
  static constexpr Guid kFortnite{0x601D1886, 0xAC644F84, 0xAA16D3DE, 0x0DEAC7D6};
  static constexpr Guid kFortniteRelease{0xE7086368, 0x6B234C58, 0x84391B70, 0x16265E91};
  static constexpr Guid kFramework{0xCFFC743F, 0x43B04480, 0x939114DF, 0x171D2073};
  static constexpr Guid kMain5{0x697DD581, 0xE64F41AB, 0xAA4A51EC, 0xBEB7B628};
  static constexpr Guid kOverlaps{0x612FBE52, 0xDA53400B, 0x910D4F91, 0x9FB1857C};
  static constexpr Guid kRelease{0x9C54D522, 0xA8264FBE, 0x94210746, 0x61B482D0};
  static constexpr Guid kRelease5{0xD89B5E42, 0x24BD4D46, 0x8412ACA8, 0xDF641779};
  static constexpr Guid kRendering{0x12F88B9F, 0x88754AFC, 0xA67CD90C, 0x383ABD29};
  static constexpr Guid kSkeletal{0xD78A4A00, 0xE8584697, 0xBAA819B5, 0x487D46B4};
  static constexpr Guid kSpecial5{0x59DA5D52, 0x12324948, 0xB8785978, 0x70B8E98B};
  static constexpr Guid kTangents{0x5579F886, 0x933A4C1F, 0x83BA087B, 0x6361B92F};

  int32_t of(const Guid& team) const {
    const auto found = custom.find(team);
    return found == custom.end() ? -1 : found->second;
  }
};

}  // namespace smelt::unreal
