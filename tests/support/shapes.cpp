#include "support/shapes.h"

#include <cmath>
#include <numbers>

#include <glm/geometric.hpp>

#include "formats/gltf/read.h"
#include "image/codec.h"

namespace smelt::test {
namespace {

// Appends a sheet of quads; `place(u, v)` returns a position and a normal.
template <class Place>
void addSheet(Primitive& shape, int columns, int rows, Place place) {
  const auto base = static_cast<uint32_t>(shape.positions.size());
  shape.uvs.resize(1);
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const glm::vec2 uv = glm::vec2(column, row) / glm::vec2(columns, rows);
      const auto [position, normal] = place(uv.x, uv.y);
      shape.positions.push_back(position);
      shape.normals.push_back(normal);
      shape.uvs[0].push_back(uv);
    }
  }
  const auto addFace = [&](uint32_t a, uint32_t b, uint32_t c) {
    const auto& at = shape.positions;
    if (at[a] != at[b] && at[b] != at[c] && at[c] != at[a]) shape.indices.insert(shape.indices.end(), {a, b, c});
  };
  for (int cell = 0; cell < rows * columns; ++cell) {
    const uint32_t a = base + cell + cell / columns;
    addFace(a, a + columns + 1, a + 1);
    addFace(a + 1, a + columns + 1, a + columns + 2);
  }
}

}  // namespace

Primitive gridShape(int cells) {
  Primitive shape;
  addSheet(shape, cells, cells, [](float u, float v) { return std::pair(glm::vec3(u, 0, v), glm::vec3(0, 1, 0)); });
  return shape;
}

Primitive sphereShape(int rings) {
  Primitive shape;
  addSheet(shape, 2 * rings, rings, [](float u, float v) {
    constexpr float kPi = std::numbers::pi_v<float>;
    const float radius = v == 1 ? 0 : std::sin(v * kPi);
    const float turn = u == 1 ? 0 : 2 * kPi * u;
    const glm::vec3 point(radius * std::sin(turn), std::cos(v * kPi), radius * std::cos(turn));
    return std::pair(point, point);
  });
  dropUnusedVertices(shape);
  return shape;
}

Primitive boxShape(int cells) {
  Primitive shape;
  for (int side = 0; side < 6; ++side) {
    glm::vec3 normal(0);
    glm::vec3 across(0);
    normal[side % 3] = side < 3 ? 1 : -1;
    across[(side + 1) % 3] = 1;
    addSheet(shape, cells, cells, [&](float u, float v) {
      return std::pair(normal + across * (2 * u - 1) + glm::cross(across, normal) * (2 * v - 1), normal);
    });
  }
  return shape;
}

Model emptyModel() {
  Model model;
  model.defaultScene = model.scenes.add({});
  return model;
}

NodeId addShape(Model& model, const std::string& name, Primitive shape, MaterialId material) {
  shape.material = material;
  Node node;
  node.name = name;
  node.mesh = model.meshes.add({.primitives = {std::move(shape)}});
  return model.scenes[0].roots.emplace_back(model.nodes.add(node));
}

Model modelOfShape(Primitive shape) {
  Model model = emptyModel();
  addShape(model, "Shape", std::move(shape));
  return model;
}

TextureId addTexture(Model& model, Bytes bytes, const std::string& uri) {
  const SharedBytes shared = bytes.empty() ? nullptr : share(std::move(bytes));
  return model.textures.add({.image = model.images.add({.mimeType = "image/png", .bytes = shared, .uri = uri})});
}

Bytes patternPng(int size, int seed) {
  Image image = Image::blank(size, size);
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    const auto channel = static_cast<int>(i % 4);
    const auto x = static_cast<int>(i / 4 % size);
    const auto y = static_cast<int>(i / 4 / size);
    image.pixels[i] = channel == 3
                          ? 255
                          : static_cast<uint8_t>(128 + 100 * std::sin(seed + channel + (x + channel * y) * 6.0 / size));
  }
  return encodePng(image);
}

Model texturedModel(Bytes image, const std::string& uri) {
  Model model = emptyModel();
  Material material;
  material.name = "Paint";
  material.baseColorMap.texture = addTexture(model, std::move(image), uri);
  addShape(model, "Ball", sphereShape(8), model.materials.add(material));
  return model;
}

Model parseGltf(ByteView bytes) {
  Files files;
  Report report;
  return readGltf(bytes, "model.glb", files, report);
}

double areaOf(const Primitive& primitive) {
  double area = 0;
  for (size_t i = 0; i < primitive.indices.size(); i += 3) {
    const glm::vec3 a = primitive.positions[primitive.indices[i]];
    area += glm::length(glm::cross(primitive.positions[primitive.indices[i + 1]] - a,
                                   primitive.positions[primitive.indices[i + 2]] - a)) /
            2;
  }
  return area;
}

}  // namespace smelt::test
