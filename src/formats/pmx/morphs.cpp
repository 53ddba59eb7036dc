#include <fmt/core.h>

#include "core/json.h"
#include "core/limits.h"
#include "formats/pmx/reading.h"
#include "model/morph_target.h"

namespace smelt::pmx {
namespace {

enum class FileType : uint8_t { Group, Vertex, Bone, Uv, Material = 8, Flip, Impulse };

class MorphReader {
 public:
  explicit MorphReader(Reading& file) : file_(file), model_(file.model) {}

  void read() {
    Morph morph;
    Json details = file_.names(morph);
    details["panel"] = file_.in.read<uint8_t>();
    const uint8_t code = file_.choice(10, "morph type");
    const size_t count = file_.count(5);
    switch (const auto type = static_cast<FileType>(code)) {
      case FileType::Group:
      case FileType::Flip:
        morph.type = type == FileType::Flip ? Morph::Type::Flip : Morph::Type::Group;
        for (size_t i = 0; i < count; ++i)
          morph.members.push_back({MorphId(file_.index(Index::Morph)), file_.number()});
        break;
      case FileType::Vertex: readVertexOffsets(morph, count); break;
      case FileType::Bone: readBoneOffsets(morph, count); break;
      case FileType::Material: readMaterialOffsets(morph, count); break;
      case FileType::Impulse: readImpulses(morph, count); break;
      default: readUvOffsets(morph, count, code - static_cast<size_t>(FileType::Uv));
    }
    if (!morph.targets.empty()) {
      for (Primitive& primitive : model_.meshes[0].primitives)
        makeSparse(primitive.targets.back(), primitive.vertexCount());
    }
    keep(morph, details);
    model_.morphs.add(std::move(morph));
  }

 private:
  void spend(size_t bytes) {
    if ((spent_ += bytes) <= limits::kModelBytes) return;
    throw Error("model.too-large", fmt::format("its morphs would take over {} GB", limits::kModelBytes >> 30));
  }

  void addTarget(Morph& morph) {
    if (model_.meshes.empty()) return;
    Mesh& mesh = model_.meshes[0];
    morph.targets.push_back({MeshId(0), static_cast<uint32_t>(mesh.targetNames.size())});
    mesh.targetNames.push_back(morph.name);
    spend(mesh.primitives.size() * sizeof(MorphTarget));
    for (Primitive& primitive : mesh.primitives) primitive.targets.emplace_back();
  }

  const std::vector<Reading::Place>& readPlaces() {
    const uint32_t vertex = file_.index(Index::Vertex);
    file_.checkIndices(Index::Vertex, file_.places.size());
    return file_.places[vertex];
  }

  void readVertexOffsets(Morph& morph, size_t count) {
    addTarget(morph);
    for (size_t i = 0; i < count; ++i) {
      const auto& places = readPlaces();
      const glm::vec3 offset = file_.position();
      for (const auto [number, vertex] : places) {
        Primitive& primitive = model_.meshes[0].primitives[number];
        std::vector<glm::vec3>& offsets = primitive.targets.back().positions;
        if (offsets.empty()) spend(primitive.vertexCount() * sizeof(glm::vec3));
        offsets.resize(primitive.vertexCount());
        offsets[vertex] += offset;
      }
    }
  }

  void readUvOffsets(Morph& morph, size_t count, size_t set) {
    morph.type = Morph::Type::Uv;
    addTarget(morph);
    const uint32_t width = set ? 4 : 2;
    if (set > file_.extraUvs) {
      file_.report.warn("pmx.idle-morph", fmt::format("morph \"{}\" moves a UV set that does not exist", morph.name));
    }
    for (size_t i = 0; i < count; ++i) {
      const auto& places = readPlaces();
      const auto offset = file_.in.read<glm::vec4>();
      if (set > file_.extraUvs) continue;
      for (const auto [number, vertex] : places) {
        Primitive& primitive = model_.meshes[0].primitives[number];
        std::vector<NamedStream>& streams = primitive.targets.back().others;
        if (streams.empty()) {
          spend(primitive.vertexCount() * width * sizeof(float));
          streams.push_back({set ? fmt::format("_UV{}", set) : "TEXCOORD_0", width,
                             std::vector<float>(primitive.vertexCount() * width)});
        }
        for (uint32_t k = 0; k < width; ++k) streams[0].values[vertex * width + k] += offset[k];
      }
    }
  }

  void readBoneOffsets(Morph& morph, size_t count) {
    morph.type = Morph::Type::Bone;
    for (size_t i = 0; i < count; ++i) {
      const NodeId node(file_.index(Index::Bone));
      const glm::vec3 translation = file_.position();
      const glm::vec3 axis = file_.angles();
      const glm::quat rotation(file_.number(), axis);
      if (node) morph.bones.push_back({node, {translation, rotation}});
    }
  }

  void readMaterialOffsets(Morph& morph, size_t count) {
    morph.type = Morph::Type::Material;
    for (size_t i = 0; i < count; ++i) {
      const MaterialId material(file_.index(Index::Material));
      const bool multiplies = file_.choice(1, "material operation") == 0;
      static_assert(sizeof(MaterialColors) == 28 * sizeof(float), "it is laid out as in the file");
      const auto by = file_.in.read<MaterialColors>();
      if (material) {
        morph.materials.push_back({material, multiplies, by});
        continue;
      }
      // "All materials" must not come to mean those of other parts too.
      spend(model_.materials.size() * sizeof(Morph::MaterialOffset));
      for (size_t each = 0; each < model_.materials.size(); ++each) {
        morph.materials.push_back({MaterialId(each), multiplies, by});
      }
    }
  }

  void readImpulses(Morph& morph, size_t count) {
    morph.type = Morph::Type::Impulse;
    for (size_t i = 0; i < count; ++i) {
      const Morph::Impulse impulse{RigidBodyId(file_.index(Index::Body)), file_.in.read<uint8_t>() != 0,
                                   file_.position(), file_.angles()};
      if (impulse.body) morph.impulses.push_back(impulse);
    }
  }

  Reading& file_;
  Model& model_;
  size_t spent_ = 0;
};

}  // namespace

void readMorphs(Reading& file) {
  MorphReader reader(file);
  for (size_t left = file.count(14); left > 0; --left) reader.read();
}

}  // namespace smelt::pmx
