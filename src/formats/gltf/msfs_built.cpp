#include "formats/gltf/msfs_built.h"

#include <algorithm>

#include <glm/packing.hpp>

#include "core/json.h"
#include "formats/gltf/constants.h"

namespace smelt::gltf {
namespace {

void setComponents(Floats& floats, uint32_t components) {
  std::vector<float> values(floats.count() * components);
  for (size_t i = 0; i < floats.count(); ++i) {
    std::copy_n(&floats.values[i * floats.components], std::min(components, floats.components),
                &values[i * components]);
  }
  floats.values = std::move(values);
  floats.components = components;
}

}  // namespace

bool isMsfsBuilt(const Source& source) {
  return static_cast<bool>(source.root().object("asset").extension(kMsfsBuiltExtension));
}

void decodeBuiltIndices(const Object& object, Primitive& primitive) {
  std::vector<uint32_t>& indices = primitive.indices;
  Json extras = primitive.extras.empty() ? Json() : parseJson(primitive.extras);
  if (extras.contains("ASOBO_primitive")) {
    const Object slice = object.object("extras").object("ASOBO_primitive");
    const size_t start = slice.whole("StartIndex", 0);
    if (start > indices.size()) slice.reject("StartIndex", "is past the end of the indices");
    const size_t count = 3 * slice.whole("PrimitiveCount", (indices.size() - start) / 3);
    if (count > indices.size() - start) slice.reject("PrimitiveCount", "runs past the end of the indices");
    indices = std::vector(indices.data() + start, indices.data() + start + count);
    const size_t base = slice.whole("BaseVertexIndex", 0);
    for (uint32_t& index : indices) index = static_cast<uint32_t>(std::min<size_t>(index + base, kNoIndex));
    extras.erase("ASOBO_primitive");
    primitive.extras = extras.empty() ? "" : toText(extras);
  }
  for (size_t i = 0; i + 2 < indices.size(); i += 3) std::swap(indices[i], indices[i + 2]);
}

void decodeBuiltAttribute(const Source& source, const Object& attributes, const std::string& name, Floats& floats) {
  const Object& accessor = source.accessor(attributes, name);
  const auto type = static_cast<Component>(accessor.whole("componentType"));
  const bool raw = !accessor.flag("normalized");
  const bool isColor = name.starts_with("COLOR_");
  if (raw && sizeOf(type) == 2 && (isColor || name.starts_with("TEXCOORD_"))) {
    for (float& value : floats.values) value = glm::unpackHalf2x16(static_cast<uint16_t>(static_cast<int>(value))).x;
  } else if (raw && sizeOf(type) == 1 && isColor) {
    for (float& value : floats.values) value = static_cast<float>(static_cast<uint8_t>(static_cast<int>(value))) / 255;
  } else if (name == "NORMAL") {
    setComponents(floats, 3);  // whole-number directions get their unit length later, as all quantised ones do
  } else if (name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_")) {
    setComponents(floats, 4);
  }
}

}  // namespace smelt::gltf
