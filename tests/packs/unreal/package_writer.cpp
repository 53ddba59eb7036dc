#include "packs/unreal/package_writer.h"

#include <algorithm>

#include <glm/vec2.hpp>

namespace smelt::test {
namespace {

constexpr uint32_t kMagic = 0x9E2A83C1;
constexpr size_t kHeaderBytes = 8192;

Bytes bigEndian(uint64_t value, size_t size) {
  Bytes bytes = raw(value);
  bytes.resize(size);
  std::ranges::reverse(bytes);
  return bytes;
}

uint32_t crc32(const Bytes& bytes) {
  uint32_t crc = ~0u;
  for (const uint8_t byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
  }
  return ~crc;
}

Bytes boneList(PackageWriter& out, const std::vector<TestBone>& bones) {
  Bytes names = raw<int32_t>(bones.size());
  Bytes poses = names;
  for (const TestBone& bone : bones) {
    names = names + out.name(bone.name) + raw(bone.parent) + text(bone.name);
    poses = poses + raw(bone.rotation, bone.position, glm::dvec3(1));
  }
  return names + poses;
}

Bytes importData(const TestMesh& mesh) {
  Bytes data = raw(3, 0, 0, 1, 0, 0, 0, 0, 1) + raw(1) + Bytes(7) + raw(0, 1, 2) + Bytes(72) +
               raw(mesh.normal, mesh.normal, mesh.normal) + raw<int32_t>(3 * mesh.weights.size());
  for (int32_t point = 0; point < 3; ++point) {
    for (int32_t bone = 0; bone < std::ssize(mesh.weights); ++bone) data = data + raw(mesh.weights[bone], point, bone);
  }
  data = data + raw(1) + text("Skin") + counted<glm::vec3>({{0, 0, 0}, {0, 100, 0}, {100, 0, 0}}) + raw(0, 0, 3);
  for (int32_t point = 0; point < 3; ++point) data = data + raw(point) + Bytes(6) + raw(glm::vec2(0.25f)) + Bytes(24);
  if (!mesh.hasMorph) return data + Bytes(20);
  const Bytes target = raw(3) + Bytes(32 + 12) + counted<glm::vec3>({{0, 100, 10}}) + Bytes(12 + 20);
  return data + raw(1) + target + raw(1) + counted<uint32_t>({1}) + raw(1) + text("Lift") + Bytes(8);
}

const std::vector<glm::vec3> kSquare{{0, 0, 0}, {0, 200, 0}, {100, 200, 0}, {100, 0, 0}};

Bytes rawSquare() {
  return raw(1, 0) + counted<int32_t>({0, 0, 0}) + counted<int32_t>({1, 1, 1}) + counted(kSquare) +
         counted<int32_t>({0, 1, 2, 0, 2, 3, 0, 0, 1}) + Bytes(12 + 32) +
         counted(std::vector(9, glm::u8vec4(0, 0, 255, 255)));
}

// The first of its polygons was deleted, which leaves a hole among them.
Bytes describedSquare(bool hasTriangles) {
  const Bytes polygons = raw(3, 0b110) + counted<int32_t>({0, 1, 2, 3}) + raw(0) + counted<int32_t>({0, 0, 1}) + raw(0);
  const Bytes positions = raw(4, 1) + text("Position ") + raw(1, 4, 1, 12) + counted(kSquare) + Bytes(16);
  const Bytes triangles = raw(3, 0b111) + raw(0, 1, 2, 1) + raw(0, 2, 3, 1) + raw(0, 0, 1, 2);
  return raw(4, 0b1111) + raw(4, 0b1111) + raw(0, 1, 2, 3) + raw(0) + polygons + raw(1, 1) + positions + Bytes(32) +
         (hasTriangles ? triangles : Bytes());
}

}  // namespace

Bytes text(const std::string& value) { return raw<int32_t>(value.size() + 1) + copyOf(asBytes(value)) + Bytes(1); }

Bytes operator+(Bytes first, const Bytes& second) {
  append(first, second);
  return first;
}

Bytes PackageWriter::name(const std::string& value) {
  if (std::ranges::count(names_, value) == 0) names_.push_back(value);
  return raw<int32_t, int32_t>(std::ranges::find(names_, value) - names_.begin(), 0);
}

int32_t PackageWriter::addImport(const std::string& value, int32_t outer) {
  imports_ = imports_ + Bytes(16) + raw(outer) + name(value) + Bytes(ue4_ ? 8 : 12);
  return -++importCount_;
}

int32_t PackageWriter::import(const std::string& path) {
  return path.empty() ? 0 : addImport(path.substr(path.rfind('/') + 1), addImport(path, 0));
}

Bytes PackageWriter::property(const std::string& key, const Bytes& value, int32_t index) {
  return name(key) + name("AnyProperty") + raw<int32_t>(value.size()) + raw(index) + Bytes(1) + value;
}

Bytes PackageWriter::flag(const std::string& key, bool value) {
  return name(key) + name("BoolProperty") + Bytes(8) + Bytes{value, 0};
}

Bytes PackageWriter::children(const std::string& key, const std::vector<Bytes>& items) {
  Bytes value = raw<int32_t>(items.size()) + name(key) + name("StructProperty") + Bytes(8 + 24 + 1);
  for (const Bytes& item : items) value = value + item + name("None");
  return name(key) + name("ArrayProperty") + raw<int32_t>(value.size()) + raw(0) + name("StructProperty") + Bytes(1) +
         value;
}

int32_t PackageWriter::add(const std::string& className, const Bytes& properties, const Bytes& rest) {
  const bool isAsset = objects_.empty();
  return place(addImport(className, 0), isAsset ? path_.substr(path_.rfind('/') + 1) : "Part", isAsset ? 0 : 1,
               properties, rest);
}

int32_t PackageWriter::place(int32_t type, const std::string& own, int32_t outer, const Bytes& properties,
                             const Bytes& rest) {
  objects_.push_back({type, own, outer, properties + name("None") + raw(0) + rest});
  return static_cast<int32_t>(objects_.size());
}

Bytes PackageWriter::payload(const Bytes& data) {
  const Bytes place = Bytes(40) + raw<uint64_t, uint64_t>(data.size(), kHeaderBytes + payloads_.size());
  const Bytes head =
      Bytes(4) + bigEndian(1, 4) + bigEndian(data.size(), 8) + bigEndian(data.size() + 64, 8) + Bytes(32);
  payloads_ = payloads_ + bigEndian(0xB7756362, 4) + bigEndian(crc32(head), 4) + head + data;
  return place;
}

Bytes PackageWriter::finish(const std::string& skeleton) {
  const std::string asset = path_.substr(path_.rfind('/') + 1);
  Bytes exports;
  Bytes body = payloads_;
  for (const Object& object : objects_) {
    const int32_t isAsset = exports.empty();
    exports = exports + raw(object.type, 0, 0, object.outer) + name(object.name) + raw(0) +
              raw<uint64_t, uint64_t>(object.body.size(), kHeaderBytes + body.size()) + Bytes(ue4_ ? 36 : 24) +
              raw(isAsset) + Bytes(ue4_ ? 20 : 24);
    append(body, object.body);
  }
  Bytes names;
  for (const std::string& each : names_) names = names + text(each) + Bytes(4);
  const Bytes record = Bytes(8) + raw(1) + text(asset) + text("Class") + raw(1) + text("Skeleton") +
                       text("/Script/Engine.Skeleton'" + skeleton + ".Asset'");

  const auto table = [](size_t count, size_t offset) { return raw<int32_t, int32_t>(count, offset); };
  constexpr size_t kTables = 512;
  const Bytes engine = raw<uint16_t, uint16_t, uint16_t>(ue4_ ? 4 : 5, ue4_ ? 27 : 3, 2) + Bytes(8);
  // Those of the editor, the core, the framework, the renderer and skeletal meshes.
  const Bytes changes =
      raw(5) + raw(0xE4B068ED, 0xF49442E9, 0xA231DA0B, 0x2E46BB41, ue4_) +
      raw(0x375EC13C, 0x06E448FB, 0xB50084F0, 0x262A717E, 2) + raw(0xCFFC743F, 0x43B04480, 0x939114DF, 0x171D2073, 34) +
      raw(0x12F88B9F, 0x88754AFC, 0xA67CD90C, 0x383ABD29, 27) + raw(0xD78A4A00, 0xE8584697, 0xBAA819B5, 0x487D46B4, 18);
  Bytes file =
      (ue4_ ? raw(kMagic, -7, 864, 522, 0) + changes
            : raw(kMagic, -8, 864, 522, 1009, 0, 1) + raw(0x601D1886, 0xAC644F84, 0xAA16D3DE, 0x0DEAC7D6, release_)) +
      raw<int32_t>(kHeaderBytes) + text(ue4_ ? "None" : path_) + raw(0) + table(names_.size(), kTables) +
      Bytes(ue4_ ? 12 : 20) + table(objects_.size(), kTables + names.size()) +
      table(importCount_, kTables + names.size() + exports.size()) + Bytes(20 + 32 + 4) + engine + engine + Bytes(16) +
      raw<int32_t>(kTables + names.size() + exports.size() + imports_.size());
  file.resize(kTables);
  file = file + names + exports + imports_ + record;
  file.resize(kHeaderBytes);
  return file + body;
}

Bytes skeletonPackage(const std::string& path, const std::vector<TestBone>& bones) {
  PackageWriter out(path);
  out.add("Skeleton", {}, boneList(out, bones));
  return out.finish();
}

Bytes ue4RootBone(PackageWriter& out) {
  return raw(1) + out.name("root") + raw(-1) + text("root") + raw(1, glm::vec4(0, 0, 0, 1), glm::vec3(0), glm::vec3(1));
}

Bytes propPackage(const std::string& path, int32_t ue4, const std::string& material) {
  PackageWriter out(path, ue4);
  const Bytes source = ue4 < 28 ? rawSquare() : describedSquare(ue4 >= 35);
  const Bytes bulk = raw<int32_t, int32_t, int32_t>(0, source.size(), source.size()) + Bytes(8) + source;
  out.add("StaticMesh",
          out.children("SourceModels", {Bytes()}) + out.property("BodySetup", raw(2)) +
              out.children("StaticMaterials", {out.property("MaterialInterface", raw(out.import(material)))}),
          Bytes(42) + (ue4 < 28 ? bulk + Bytes(20) : raw(1) + bulk + Bytes(16)));
  const auto number = [&](const char* key, float value) { return out.property(key, raw(value)); };
  const Bytes points = counted<glm::vec3>({{0, 0, 0}, {10, 10, 10}, {100, 0, 0}, {0, 100, 0}, {0, 0, 100}});
  out.add("BodySetup",
          out.child("AggGeom", out.children("BoxElems", {number("X", 10) + number("Y", 20) + number("Z", 30)}) +
                                   out.children("SphereElems", {number("Radius", 50)}) +
                                   out.children("SphylElems", {number("Radius", 25) + number("Length", 100)}) +
                                   out.children("ConvexElems", {out.property("VertexData", points)})));
  return out.finish();
}

Bytes describedPropPackage(const std::string& path, int32_t release) {
  PackageWriter out(path);
  out.setRelease(release);
  const auto kind = [](const char* name, int32_t count, const std::vector<Bytes>& attributes) {
    Bytes bytes = text(name) + raw(1, count, (1 << count) - 1, 0, count) + raw<int32_t>(attributes.size());
    for (const Bytes& attribute : attributes) append(bytes, attribute);
    return bytes;
  };
  const auto numbers = [](const char* name, int32_t extent, const std::vector<int32_t>& values) {
    return text(name) + raw(4, extent, 0, 1, extent, 4) + counted(values) + Bytes(8);
  };
  const Bytes names = text("ImportedMaterialSlotName") + raw(6, 1, 1, 1, 1) + (release > 225 ? raw(1, 1) : raw(1)) +
                      text("Stone") + text("None") + raw(0);
  const Bytes source =
      raw(4) + kind("Vertices", 4, {text("Position") + raw(1, 1, 4, 1, 1, 12) + counted(kSquare) + Bytes(16)}) +
      kind("VertexInstances", 4, {numbers("VertexIndex", 1, {0, 1, 2, 3})}) +
      kind("Triangles", 2,
           {numbers("VertexInstanceIndex", 3, {0, 1, 2, 0, 2, 3}), numbers("PolygonGroupIndex", 1, {0, 0})}) +
      kind("PolygonGroups", 1, {names});
  out.add("StaticMesh", out.children("SourceModels", {out.property("StaticMeshDescriptionBulkData", raw(2))}) +
                            out.children("StaticMaterials", {Bytes(), out.word("ImportedMaterialSlotName", "Stone")}));
  out.add("StaticMeshDescriptionBulkData", {}, out.payload(source));
  return out.finish();
}

Bytes builtMeshPackage(const std::string& path) {
  PackageWriter out(path, 40);
  Bytes vertices = raw(3);
  for (const glm::vec3& point : {glm::vec3(0), {0, 100, 0}, {100, 0, 0}})
    vertices = vertices + raw(point) + Bytes(24) + raw(glm::vec4(0, 0, 1, 1)) + Bytes(36 + 8) + Bytes{255} + Bytes(7);
  const Bytes section = Bytes(4) + raw(0, 1, 1, 0) + vertices + counted<uint16_t>({0}) + raw(3, 1, 0) + Bytes(22 + 12);
  const Bytes slot = raw(0) + out.name("Skin") + out.name("Skin") + Bytes(24);
  out.add("SkeletalMesh", out.property("MorphTargets", raw(1, 2)),
          Bytes(30) + raw(1) + slot + ue4RootBone(out) + raw(0, 1) + Bytes(2) + raw(1) + section + raw(0) +
              counted<uint32_t>({0, 1, 2}));
  out.place(out.addImport("MorphTarget", 0), "Lift", 1, {}, Bytes(2) + raw(1, 1, glm::vec3(0, 0, 10), glm::vec3(0), 1));
  return out.finish();
}

Bytes clipPackage(const std::string& path, const std::string& skeleton, const std::vector<TestTrack>& tracks,
                  bool tagged) {
  PackageWriter out(path);
  out.add(
      "AnimSequence",
      out.flag("bEnableRootMotion") +
          out.children("Notifies", {out.word("NotifyName", "Thud") + out.property("LinkValue", raw(0.05f))}) +
          out.children("AuthoredSyncMarkers", {out.word("MarkerName", "Left") + out.property("Time", raw(0.025f))}));
  std::vector<Bytes> items;
  for (const TestTrack& track : tracks) {
    const Bytes positions = counted(track.positions);
    const Bytes rotations = counted(track.rotations);
    items.push_back(
        out.word("Name", track.bone) +
        (tagged
             ? out.child("InternalTrackData", out.property("PosKeys", positions) + out.property("RotKeys", rotations))
             : out.property("InternalTrackData", raw(12) + positions + raw(16) + rotations + raw(12, 0))));
  }
  out.add("AnimDataModel", out.children("BoneAnimationTracks", items) +
                               out.child("FrameRate", out.property("Numerator", raw(30))) +
                               out.property("NumberOfKeys", raw<int32_t>(tracks[0].positions.size())));
  return out.finish(skeleton);
}

Bytes meshPackage(const std::string& path, const TestMesh& mesh) {
  PackageWriter out(path);
  const Bytes slot = raw(out.import(mesh.material)) + out.name("Skin") + raw(1) + out.name("Skin") + Bytes(24);
  out.add("SkeletalMesh", {}, Bytes(58) + raw(1) + slot + boneList(out, mesh.bones));
  const Bytes data = mesh.hasSource ? importData(mesh) : Bytes(84);
  out.add(
      "SkeletalMeshEditorData", {},
      raw(1) + Bytes(2) + raw<int32_t, int32_t, int32_t>(0, data.size(), data.size()) + Bytes(8) + data + Bytes(20));
  return out.finish();
}

Bytes texturePackage(const std::string& path, const glm::u8vec4& rgba, const std::string& settings) {
  PackageWriter out(path);
  const std::vector<glm::u8vec4> pixels(64, {rgba.b, rgba.g, rgba.r, rgba.a});
  out.add("Texture2D",
          out.child("Source",
                    out.property("SizeX", raw(8)) + out.property("SizeY", raw(8)) + out.word("Format", "TSF_BGRA8")) +
              out.word("CompressionSettings", settings),
          Bytes(2) + out.payload(copyOf(bytesOf(pixels))));
  return out.finish();
}

Bytes masterPackage(const std::string& path, const std::string& mask) {
  PackageWriter out(path);
  const auto wire = [&](const char* input, int32_t node, glm::ivec4 channels = {}) {
    return out.property(input,
                        raw(node, 0) + out.name("None") + raw<int32_t>(channels != glm::ivec4(0)) + raw(channels));
  };
  const auto node = [&](const std::string& type, const Bytes& properties) {
    out.add("MaterialExpression" + type, properties);
  };
  out.add("Material", wire("BaseColor", 2) + wire("Roughness", 9));
  node("StaticSwitchParameter", out.word("ParameterName", "Plain") + wire("A", 5) + wire("B", 3));
  node("LinearInterpolate", wire("A", 4) + wire("B", 5) + wire("Alpha", 6, {0, 1, 0, 0}));
  node("Constant3Vector", out.property("Constant", raw(glm::vec4(1, 0, 0, 1))));
  node("VectorParameter",
       out.word("ParameterName", "Paint") + out.property("DefaultValue", raw(glm::vec4(0, 0, 1, 1))));
  node("TextureSample", out.property("Texture", raw(out.import(mask))) + wire("Coordinates", 7));
  node("Multiply", wire("A", 8) + out.property("ConstB", raw(2.0f)));
  node("TextureCoordinate", {});
  node("OneMinus", wire("Input", 10));
  node("Constant", out.property("R", raw(0.25f)));
  return out.finish();
}

Bytes instancePackage(const std::string& path, const std::vector<std::pair<std::string, std::string>>& textures) {
  PackageWriter out(path);
  const auto entry = [&](const std::string& parameter, const Bytes& value) {
    return out.child("ParameterInfo", out.word("Name", parameter)) + out.property("ParameterValue", value);
  };
  std::vector<Bytes> items;
  for (const auto& [parameter, texture] : textures) items.push_back(entry(parameter, raw(out.import(texture))));
  out.add("MaterialInstanceConstant", out.property("Parent", raw(out.import("/Engine/M_Master"))) +
                                          out.children("TextureParameterValues", items) +
                                          out.children("ScalarParameterValues", {entry("RoughnessPower", raw(2.0f))}));
  return out.finish();
}

}  // namespace smelt::test
