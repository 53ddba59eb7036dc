#include "formats/gltf/read_draco.h"

#include <draco/compression/decode.h>

namespace smelt::gltf {
namespace {

float largestOf(draco::DataType type) {
  switch (type) {
    case draco::DT_INT8: return INT8_MAX;
    case draco::DT_UINT8: return UINT8_MAX;
    case draco::DT_INT16: return INT16_MAX;
    case draco::DT_UINT16: return UINT16_MAX;
    default: return 1;
  }
}

}  // namespace

DracoMesh readDraco(Source& source, const Object& primitive, const Object& extension) {
  const ByteView bytes = source.view(extension).bytes;
  draco::DecoderBuffer buffer;
  buffer.Init(asText(bytes).data(), bytes.size());
  const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) extension.reject("bufferView", "holds damaged Draco data: " + decoded.status().error_msg_string());
  const draco::Mesh& mesh = *decoded.value();

  DracoMesh result;
  source.spend(mesh.num_faces(), 3 * sizeof(uint32_t));
  for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh.face(face)) result.indices.push_back(corner.value());
  }
  const Object ids = extension.object("attributes");
  for (const std::string& name : ids.keys()) {
    const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(ids.whole(name));
    if (!attribute || attribute->num_components() == 0) ids.reject(name, "is not in the Draco data");
    Floats& floats = result.attributes[name] = {.components = attribute->num_components(), .quantised = true};
    source.spend(mesh.num_points(), floats.components * sizeof(float));
    floats.values.resize(size_t{mesh.num_points()} * floats.components);
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
      attribute->ConvertValue(attribute->mapped_index(point),
                              &floats.values[size_t{point.value()} * floats.components]);
    }
    // Draco scales only what its own flag marks, and encoders often leave that to the accessor.
    if (!attribute->normalized() && source.accessor(primitive.object("attributes"), name).flag("normalized")) {
      for (float& value : floats.values) value = std::max(value / largestOf(attribute->data_type()), -1.0f);
    }
  }
  return result;
}

}  // namespace smelt::gltf
