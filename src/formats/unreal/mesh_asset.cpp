#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"
#include "formats/unreal/mesh.h"
#include "formats/unreal/placement.h"

namespace smelt::unreal {
namespace {

// A generated level still has import data, of a header and empty lists.
constexpr size_t kEmptyImportBytes = 128;
constexpr size_t kMaxLevels = 64;

Payload descriptionOf(const Properties& level, std::string_view property) {
  const Export* holder = level.package().exportAt(level.value<ObjectRef>(property));
  if (!holder) return {};
  Object object = readObject(level.package(), *holder);
  return readEditorBulkData(object.rest);
}

std::vector<Properties> levelsOf(const Properties& mesh) {
  if (mesh.items("SourceModels").count > kMaxLevels) throw damaged("it claims too many levels of detail");
  return mesh.children("SourceModels");
}

// Unreal 4 keeps the sources after the properties.
void readInlineSources(Archive& in, MeshAsset& asset) {
  const Versions& versions = in.package().versions;
  in.skip(14);  // what cooking did, and the collision
  in.string();
  in.skip(4 + sizeof(Guid));
  in.items(sizeof(ObjectRef));  // sockets
  for (MeshLevel& level : asset.levels) {
    if (versions.hasRawMeshes()) {
      level.source = readBulkData(in);
      level.form = MeshLevel::Form::RawMesh;
      in.skip(sizeof(Guid) + 4);
    } else if (in.flag()) {
      level.source = readBulkData(in);
      in.skip(sizeof(Guid) * versions.hasDescriptionGuid() + 4 * versions.hasDescriptionHashFlag());
    }
  }
}

void readSectionSlots(Archive& in, bool isTagged, MeshAsset& asset) {
  if (isTagged) in.items(4);  // keys to take out of the default map
  for (size_t left = in.count(12); left > 0; --left) {
    const auto [section, level] = in.read<std::array<uint16_t, 2>>();
    const uint32_t slot =
        isTagged ? Properties(in).value<uint32_t>("MaterialIndex") : in.read<std::array<uint32_t, 3>>()[0];
    if (level < asset.levels.size()) asset.levels[level].slotOfSection[section] = slot;
  }
}

void readStatic(Object& object, MeshAsset& asset) {
  const Properties& mesh = object.properties;
  const Package& package = mesh.package();
  for (const Properties& slot : mesh.children("StaticMaterials")) {
    asset.slots.push_back({slot.word("MaterialSlotName"), slot.word("ImportedMaterialSlotName"),
                           package.packageOf(slot.value<ObjectRef>("MaterialInterface"))});
  }
  for (auto [left, in] = mesh.items("Materials"); left > 0 && !mesh.has("StaticMaterials"); --left)
    asset.slots.push_back({"None", "None", package.packageOf(in.read<ObjectRef>())});
  for (const Properties& level : levelsOf(mesh)) {
    asset.levels.push_back({.source = descriptionOf(level, "StaticMeshDescriptionBulkData"),
                            .keepsEmptySections = package.versions.hasRawMeshes() &&
                                                  mesh.value<int32_t>("ImportVersion") == 0 && package.versions.isUe4(),
                            .dropsCollapsed = level.child("BuildSettings").flag("bRemoveDegenerates", true),
                            .buildScale = readTriple(level.child("BuildSettings"), "BuildScale3D", glm::dvec3(1))});
  }
  if (package.versions.isUe4()) readInlineSources(object.rest, asset);
  if (std::optional<Archive> sections = mesh.child("SectionInfoMap").open("Map")) {
    readSectionSlots(*sections, true, asset);
  } else if (package.versions.isUe4() && !package.versions.hasTaggedSectionInfo()) {
    readSectionSlots(object.rest, false, asset);
  }
}

void readImportLevels(Archive in, MeshAsset& asset) {
  const size_t count = in.count(42);
  if (count > kMaxLevels) throw damaged("it claims too many levels of detail");
  asset.levels.resize(std::max(asset.levels.size(), count));
  for (MeshLevel& level : std::span(asset.levels).first(count)) {
    in.skip(2);
    Payload source = readBulkData(in);
    in.skip(sizeof(Guid) + 4);
    if (level.source.size == 0 && source.size > kEmptyImportBytes)
      level = {std::move(source), MeshLevel::Form::ImportData};
  }
}

MaterialSlot readSkeletalSlot(Archive& in) {
  const Versions& versions = in.package().versions;
  MaterialSlot slot{.name = "None", .material = in.package().packageOf(in.read<ObjectRef>())};
  if (versions.isUe4() && !versions.hasSlotNames()) {
    in.skip(4 + 4 * versions.hasTangentFlag());
  } else {
    slot.name = in.name();
    if ((versions.isUe4() && !versions.hasOptionalImportedNames()) || in.flag()) slot.importedName = in.name();
  }
  if (!versions.isUe4() || versions.hasUvDensities()) in.skip(24);
  if (versions.hasOverlayMaterials()) in.skip(sizeof(ObjectRef));
  return slot;
}

void readSkeletal(Object& mesh, MeshAsset& asset) {
  const Package& package = mesh.rest.package();
  Archive& in = mesh.rest;
  in.skip(2);  // what cooking stripped
  for (int bounds = 0; bounds < 7; ++bounds) in.real();
  asset.slots.resize(in.count(8));
  for (MaterialSlot& slot : asset.slots) slot = readSkeletalSlot(in);
  asset.bones = readBones(in);
  // In Unreal 5 the import data is still there to fall back on.
  if (package.versions.isUe4()) {
    asset.built = locateBuiltMesh(in);
  } else {
    ignoringErrors([&] { asset.built = locateBuiltMesh(in); });
  }

  for (const Properties& level : levelsOf(mesh.properties))
    asset.levels.push_back({descriptionOf(level, "MeshDescriptionBulkData")});
  const Export* editorData = package.exportOfClass("SkeletalMeshEditorData");
  if (editorData && !package.versions.isUe4()) readImportLevels(readObject(package, *editorData).rest, asset);
  if (asset.built) asset.levels.resize(std::max(asset.levels.size(), std::min(asset.built->levels, kMaxLevels)));
  const std::vector<Properties> settings = mesh.properties.children("LODInfo");
  for (size_t level = 0; level < std::min(settings.size(), asset.levels.size()); ++level) {
    auto [count, slots] = settings[level].items("LODMaterialMap");
    for (uint32_t section = 0; section < count; ++section)
      asset.levels[level].slotOfSection[section] = slots.read<uint32_t>();
  }
}

}  // namespace

MeshAsset readMeshAsset(const Package& package) {
  MeshAsset asset{package.asset().name};
  Object mesh = readObject(package, package.asset());
  if (package.asset().className == "StaticMesh") {
    readStatic(mesh, asset);
  } else {
    readSkeletal(mesh, asset);
  }
  asset.morphTargets = mesh.properties.items("MorphTargets").count;
  if (const size_t sockets = mesh.properties.items("Sockets").count)
    asset.extras.push_back(fmt::format("{} sockets", sockets));
  if (mesh.properties.items("MeshClothingAssets").count) asset.extras.emplace_back("cloth");
  if (mesh.properties.value<ObjectRef>("PhysicsAsset")) asset.extras.emplace_back("a physics asset");
  return asset;
}

void checkLevel(const MeshAsset& asset, size_t level, const Oodle& oodle) {
  std::vector<std::string> imported;
  for (size_t i = 0; i < asset.levels.size(); ++i) {
    if (asset.levels[i].source.size || asset.usesBuilt(i)) imported.push_back(std::to_string(i));
  }
  if (imported.empty()) {
    throw Error("unreal.no-source", "is a mesh with no import data, as the engine leaves one that it generated",
                asset.bones.empty() ? "Export it from the editor as FBX."
                                    : "Export it from the editor as FBX. It still serves as --skeleton.");
  }
  if (level >= asset.levels.size() || (asset.levels[level].source.size == 0 && !asset.usesBuilt(level))) {
    throw Error("unreal.no-source",
                level < asset.levels.size() ? fmt::format("its LOD {} has no import data that smelt reads", level)
                                            : fmt::format("has no LOD {}", level),
                fmt::format("Give --lod-level one of: {}.", listNames(imported)));
  }
  if (!asset.usesBuilt(level) && asset.levels[level].source.needsOodle()) oodle.require();
}

Geometry readGeometry(const Package& package, const MeshAsset& asset, size_t level, const Oodle& oodle,
                      Report& report) {
  checkLevel(asset, level, oodle);
  Geometry geometry;
  if (asset.usesBuilt(level)) {
    geometry = readBuiltMesh(*asset.built, readObject(package, package.asset()).properties, report);
  } else {
    const MeshLevel::Form form = asset.levels[level].form;
    const Bytes bytes = asset.levels[level].source.unpack(oodle);
    const Archive in(bytes, package);
    geometry = form == MeshLevel::Form::ImportData ? readImportData(in, report)
               : form == MeshLevel::Form::RawMesh  ? readRawMesh(in)
                                                   : readMeshDescription(in);
  }
  if (geometry.mesh.corners.empty()) throw Error("unreal.no-source", "is a mesh with no triangles");
  return geometry;
}

}  // namespace smelt::unreal
