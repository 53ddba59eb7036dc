#include "formats/pmx/read.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/json.h"
#include "formats/pmx/reading.h"
#include "model/validate.h"

namespace smelt {
namespace pmx {
namespace {

// Returns the version.
float readHeader(Reading& file) {
  const std::string_view magic = file.in.text(4);
  if (magic.starts_with("Pmd")) throw Error("pmx.not-pmx", "is a PMD file", "Save it as PMX in PMX Editor.");
  if (!magic.starts_with("PMX")) throw Error("pmx.not-pmx", "does not start as a PMX file does");
  const float version = file.number();
  if (!(version > 1.99f && version < 2.11f)) {
    throw Error("pmx.version", fmt::format("is PMX {}, and smelt reads 2.0 and 2.1", version));
  }
  const size_t settings = file.in.read<uint8_t>();
  if (settings < 8) throw Error("pmx.invalid", "has a header that is too short");
  file.utf8 = file.choice(1, "text encoding");
  file.extraUvs = file.choice(4, "number of additional UVs");
  for (uint8_t& size : file.indexSizes) {
    size = file.in.read<uint8_t>();
    if (size != 1 && size != 2 && size != 4) throw Error("pmx.invalid", fmt::format("has indices of {} bytes", size));
  }
  file.in.skip(settings - 8);
  return version;
}

void readDisplayFrames(Reading& file, Json& details, std::vector<Link>& links) {
  Json& frames = details["displayFrames"] = Json::array();
  for (size_t i = 0, count = file.count(13); i < count; ++i) {
    Element named;
    Json frame = file.names(named);
    frame["name"] = named.name;
    frame["special"] = file.in.read<uint8_t>() != 0;
    Json& items = frame["items"] = Json::array();
    for (size_t left = file.count(2); left > 0; --left) {
      const bool isMorph = file.choice(1, "kind of display item");
      const uint32_t index = file.index(isMorph ? Index::Morph : Index::Bone);
      if (index == kNoIndex) continue;
      const char* key = isMorph ? "morph" : "node";
      links.push_back({fmt::format("/displayFrames/{}/items/{}/{}", i, items.size(), key),
                       isMorph ? Kind::Morph : Kind::Node, index});
      items.push_back({{key, index}});
    }
    frames.push_back(std::move(frame));
  }
}

// Comes last, so that until now a node's index is its bone's.
void addScene(Model& model, const std::string& name) {
  const auto freeName = [&](std::string wished) {
    while (std::ranges::count(model.nodes, wished, &Node::name)) wished += '_';
    return wished;
  };
  std::vector<NodeId>& roots = model.scenes[0].roots;
  if (roots.size() > 1)
    roots = {model.nodes.add({{freeName("Armature")}, {}, roots})};  // glTF wants one root for a skin
  if (model.meshes.empty()) {
    model.skins.clear();
    return;
  }
  model.meshes[0].name = name;
  if (model.skins.empty()) {
    for (Primitive& primitive : model.meshes[0].primitives) primitive.influences.clear();
  }
  const SkinId skin = model.skins.empty() ? SkinId() : SkinId(0);
  roots.push_back(model.nodes.add({{freeName(name.empty() ? "Mesh" : name)}, {}, {}, MeshId(0), skin}));
}

}  // namespace
}  // namespace pmx

Model readPmx(ByteView bytes, const Path& path, Files& files, Report& report) {
  using pmx::Index;
  pmx::Reading file{ByteReader(bytes, "pmx"), report};
  Model& model = file.model;
  const float version = pmx::readHeader(file);
  model.defaultScene = model.scenes.add({});
  Json details = file.names(model.scenes[0]);
  details["version"] = shortFloat(version);
  details["comment"] = file.text();
  details["englishComment"] = file.text();
  std::vector<Link> links;

  const Primitive all = pmx::readVerticesAndFaces(file);
  pmx::splitByMaterial(file, all, pmx::readMaterials(file, path, files, details));
  pmx::readBones(file);
  pmx::readMorphs(file);
  pmx::readDisplayFrames(file, details, links);
  pmx::readBodiesAndJoints(file);
  if (version > 2.05f && !file.in.atEnd()) pmx::readSoftBodies(file, details, links);

  file.checkIndices(Index::Vertex, all.vertexCount());
  file.checkIndices(Index::Material, model.materials.size());
  file.checkIndices(Index::Bone, model.nodes.size());
  file.checkIndices(Index::Morph, model.morphs.size());
  file.checkIndices(Index::Body, model.rigidBodies.size());
  pmx::keep(model, details, std::move(links));
  pmx::addScene(model, model.scenes[0].name);
  validate(model);
  return std::move(model);
}

}  // namespace smelt
