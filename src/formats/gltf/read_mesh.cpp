#include <algorithm>
#include <charconv>
#include <numeric>

#include <fmt/core.h>

#include "formats/gltf/face_modes.h"
#include "formats/gltf/msfs_built.h"
#include "formats/gltf/read_draco.h"
#include "formats/gltf/read_parts.h"
#include "model/morph_target.h"

namespace smelt::gltf {
namespace {

// Renumbers the indices to count only the vertices that they use, and returns those.
std::vector<uint32_t> pickUsedVertices(std::vector<uint32_t>& indices) {
  std::vector<uint32_t> picks = indices;
  std::ranges::sort(picks);
  picks.erase(std::unique(picks.begin(), picks.end()), picks.end());
  for (uint32_t& index : indices) index = std::ranges::lower_bound(picks, index) - picks.begin();
  return picks;
}

// Components beyond the file's are 1, as an RGB colour's alpha is.
template <class Vector>
std::vector<Vector> toVectors(const Floats& floats, const Object& attributes, const std::string& name,
                              uint32_t fewest = Vector::length()) {
  if (floats.components < fewest || floats.components > Vector::length()) {
    attributes.reject(name, fmt::format("has {} components for each vertex", floats.components));
  }
  if constexpr (std::is_same_v<typename Vector::value_type, float>) {
    const auto* first = reinterpret_cast<const Vector*>(floats.values.data());
    if (floats.components == Vector::length()) return {first, first + floats.count()};
  }
  std::vector<Vector> vectors(floats.count(), Vector(1));
  for (size_t i = 0; i < vectors.size(); ++i) {
    for (uint32_t k = 0; k < floats.components; ++k) vectors[i][k] = floats.values[i * floats.components + k];
  }
  return vectors;
}

// The set that "TEXCOORD_2" and the like belong to, or null for another name.
template <class Set>
Set* setFor(std::vector<Set>& sets, std::string_view prefix, const std::string& name) {
  constexpr size_t kMaxSets = 64;
  size_t number = kMaxSets;
  if (name.starts_with(prefix)) std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
  if (number >= kMaxSets) return nullptr;
  sets.resize(std::max(sets.size(), number + 1));
  return &sets[number];
}

void setAttribute(Primitive& primitive, const Object& attributes, const std::string& name, Floats floats) {
  if (floats.quantised && (name == "NORMAL" || name == "TANGENT")) normalise(floats, 3);
  if (name == "POSITION") {
    primitive.positions = toVectors<glm::vec3>(floats, attributes, name);
  } else if (name == "NORMAL") {
    primitive.normals = toVectors<glm::vec3>(floats, attributes, name);
  } else if (name == "TANGENT") {
    primitive.tangents = toVectors<glm::vec4>(floats, attributes, name);
    for (glm::vec4& tangent : primitive.tangents)
      tangent.w = floats.quantised ? std::copysign(1.0f, tangent.w) : tangent.w;
  } else if (auto* uvs = setFor(primitive.uvs, "TEXCOORD_", name)) {
    *uvs = toVectors<glm::vec2>(floats, attributes, name);
  } else if (auto* colors = setFor(primitive.colors, "COLOR_", name)) {
    *colors = {toVectors<glm::vec4>(floats, attributes, name, 3), floats.components == 4};
  } else if (auto* joints = setFor(primitive.influences, "JOINTS_", name)) {
    for (float& joint : floats.values) joint = joint >= 0 && joint < UINT16_MAX ? joint : UINT16_MAX;
    joints->joints = toVectors<glm::u16vec4>(floats, attributes, name);
  } else if (auto* weights = setFor(primitive.influences, "WEIGHTS_", name)) {
    weights->weights = toVectors<glm::vec4>(floats, attributes, name);
  } else {
    primitive.custom.push_back({name, floats.components, std::move(floats.values)});
  }
}

// Exporters leave any number in a joint that has no weight, and quantised weights no longer sum to one.
void tidyInfluences(Primitive& primitive, bool quantised) {
  for (const InfluenceSet& set : primitive.influences) {
    if (set.joints.size() != primitive.vertexCount() || set.weights.size() != set.joints.size()) return;
  }
  for (size_t vertex = 0; vertex < primitive.vertexCount() && !primitive.influences.empty(); ++vertex) {
    float sum = 0;
    for (InfluenceSet& set : primitive.influences) {
      for (int k = 0; k < 4; ++k) {
        sum += set.weights[vertex][k];
        if (set.weights[vertex][k] == 0) set.joints[vertex][k] = 0;
      }
    }
    for (InfluenceSet& set : primitive.influences) set.weights[vertex] /= quantised && sum > 0 ? sum : 1;
  }
}

MorphTarget readTarget(Source& source, const Object& attributes, std::span<const uint32_t> picks, size_t vertexCount) {
  MorphTarget target;
  for (const std::string& name : attributes.keys()) {
    if (name == "extras" || name == "extra" || !attributes.id<Floats>(name)) continue;  // as early VRM files have
    std::optional<SparseFloats> sparse = readSparseFloats(source, attributes, name, picks, vertexCount);
    Floats floats = sparse ? std::move(sparse->floats) : readFloats(source, attributes, name, picks);
    if (!sparse && floats.count() != vertexCount && !floats.values.empty()) {
      throw Error("model.stream-length", fmt::format("{} has {} offsets in {}, for {} vertices", attributes.place(),
                                                     floats.count(), name, vertexCount));
    }
    MorphTarget stream{.vertices = sparse ? std::move(sparse->places) : std::vector<uint32_t>()};
    auto* typed = name == "POSITION"  ? &stream.positions
                  : name == "NORMAL"  ? &stream.normals
                  : name == "TANGENT" ? &stream.tangents
                                      : nullptr;
    if (typed) {
      *typed = toVectors<glm::vec3>(floats, attributes, name);
    } else {
      stream.others.push_back({name, floats.components, std::move(floats.values)});
    }
    makeSparse(stream, vertexCount);
    // Joining may lengthen a stream to all the vertices, and a target can have any number of these.
    if (sparse && !typed) source.spend(vertexCount, sizeof(float) * floats.components);
    addTarget(target, std::move(stream), vertexCount);
  }
  return target;
}

Primitive readPrimitive(Source& source, const Object& object, bool sharesVertices) {
  Primitive primitive;
  object.readElement(primitive, {"KHR_draco_mesh_compression", "KHR_materials_variants"});
  primitive.material = object.id<Material>("material");
  for (const Object& mapping : object.extension("KHR_materials_variants").objects("mappings")) {
    VariantMaterial& choice = primitive.variantMaterials.emplace_back();
    mapping.readElement(choice);
    choice.material = MaterialId(mapping.whole("material"));
    choice.variants = mapping.ids<Variant>("variants");
  }
  size_t mode = object.whole("mode", kTriangles);
  if (mode > kTriangleFan) object.reject("mode", "is not one of glTF's");

  const bool built = isMsfsBuilt(source);
  DracoMesh draco;
  std::vector<uint32_t> picks;
  const Object compression = object.extension("KHR_draco_mesh_compression");
  const bool indexed = compression || object.id<Floats>("indices");
  if (compression) {
    draco = readDraco(source, object, compression);
    primitive.indices = std::move(draco.indices);
    mode = kTriangles;
  } else if (indexed) {
    primitive.indices = readIndices(source, object, "indices");
    if (built && mode == kTriangles) decodeBuiltIndices(object, primitive);
    if (primitive.indices.empty()) return primitive;
    // Primitives that index one pool of vertices each take only their part of it.
    if (sharesVertices) picks = pickUsedVertices(primitive.indices);
  }

  const Object attributes = object.object("attributes");
  bool quantisedWeights = false;
  for (const std::string& name : attributes.keys()) {
    if (!attributes.id<Floats>(name)) continue;
    const auto decoded = draco.attributes.find(name);
    Floats floats =
        decoded == draco.attributes.end() ? readFloats(source, attributes, name, picks) : std::move(decoded->second);
    if (built) decodeBuiltAttribute(source, attributes, name, floats);
    quantisedWeights |= floats.quantised && name.starts_with("WEIGHTS_");
    setAttribute(primitive, attributes, name, std::move(floats));
  }
  tidyInfluences(primitive, quantisedWeights);
  for (const Object& target : primitive.positions.empty() ? std::vector<Object>() : object.objects("targets"))
    primitive.targets.push_back(readTarget(source, target, picks, primitive.vertexCount()));

  if (!indexed) {
    primitive.indices.resize(primitive.vertexCount());
    std::iota(primitive.indices.begin(), primitive.indices.end(), 0U);
  }
  unpackFaces(primitive, mode);
  if (const size_t loose = primitive.indices.size() % cornersOf(primitive.topology)) {
    source.report().warn("gltf.loose-indices", object.place() + " ends in an incomplete face, which was dropped");
    primitive.indices.resize(primitive.indices.size() - loose);
  }
  return primitive;
}

uint32_t positionAccessor(const Object& primitive) {
  return primitive.object("attributes").id<Floats>("POSITION").index;
}

}  // namespace

std::vector<Mesh> readMeshes(Source& source) {
  const std::vector<Object> objects = source.root().objects("meshes");
  std::map<uint32_t, size_t> users;
  for (const Object& object : objects) {
    for (const Object& primitive : object.objects("primitives")) ++users[positionAccessor(primitive)];
  }
  std::vector<Mesh> meshes;
  for (const Object& object : objects) {
    Mesh& mesh = meshes.emplace_back();
    object.readElement(mesh);
    size_t targets = 0;
    for (const Object& item : object.objects("primitives")) {
      Primitive primitive = readPrimitive(source, item, users[positionAccessor(item)] > 1);
      if (primitive.indices.empty() || positionAccessor(item) == kNoIndex) {
        source.report().warn("gltf.empty-primitive", item.place() + " draws nothing, and was dropped");
        continue;
      }
      targets = std::max(targets, primitive.targets.size());
      mesh.primitives.push_back(std::move(primitive));
    }
    source.spend(mesh.primitives.size() * targets, sizeof(MorphTarget));
    for (Primitive& primitive : mesh.primitives) primitive.targets.resize(targets);
    for (const double weight : object.numbers("weights")) mesh.weights.push_back(static_cast<float>(weight));
    if (!mesh.weights.empty()) mesh.weights.resize(targets);
    mesh.targetNames = Object::takeTargetNames(mesh.extras, targets);
  }
  return meshes;
}

}  // namespace smelt::gltf
