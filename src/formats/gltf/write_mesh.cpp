#include "core/json.h"
#include "formats/gltf/document.h"
#include "formats/gltf/write_streams.h"

namespace smelt::gltf {
namespace {

Json toObject(const Attributes& attributes) {
  Json json;
  for (const auto& [name, accessor] : attributes) json[name] = accessor;
  return json;
}

Json writePrimitive(Document& document, const Primitive& primitive) {
  Json json = document.object(primitive);
  json["attributes"] = toObject(addAttributes(document.builder, primitive));
  const PackedFaces faces = packFaces(primitive);
  json["indices"] = addIndices(document.builder, primitive, faces);
  if (faces.mode != kTriangles) json["mode"] = faces.mode;
  if (primitive.material) json["material"] = primitive.material.index;
  for (const Attributes& target : addTargets(document.builder, primitive)) json["targets"].push_back(toObject(target));
  for (const VariantMaterial& choice : primitive.variantMaterials) {
    Json mapping = document.object(choice);
    mapping["material"] = choice.material.index;
    for (const VariantId variant : choice.variants) mapping["variants"].push_back(variant.index);
    document.extend(json, "KHR_materials_variants")["mappings"].push_back(std::move(mapping));
  }
  if (document.builder.compresses() && !(primitive.normals.empty() && primitive.tangents.empty())) {
    document.required.insert("KHR_mesh_quantization");
  }
  return json;
}

}  // namespace

void writeMeshes(Document& document, Json& root) {
  for (const Mesh& mesh : document.model.meshes) {
    Json json = document.object(mesh);
    document.builder.useBuffer(document.separateMeshes.contains(MeshId(&mesh - document.model.meshes.data())));
    for (const Primitive& primitive : mesh.primitives)
      json["primitives"].push_back(writePrimitive(document, primitive));
    if (!mesh.weights.empty()) json["weights"] = shortFloats(mesh.weights);
    if (!mesh.targetNames.empty() && (mesh.extras.empty() || json["extras"].is_object())) {
      json["extras"]["targetNames"] = mesh.targetNames;
    }
    root["meshes"].push_back(std::move(json));
  }
  document.builder.useBuffer(false);
}

}  // namespace smelt::gltf
