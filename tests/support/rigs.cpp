#include "support/rigs.h"

#include <algorithm>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include "image/codec.h"
#include "model/hierarchy.h"
#include "model/pose.h"

namespace smelt::test {

NodeId hang(Model& model, std::string name, NodeId parent, const Transform& local) {
  if (model.scenes.empty()) model.defaultScene = model.scenes.add({});
  const NodeId id = model.nodes.add({{std::move(name)}, local});
  (parent ? model.nodes[parent].children : model.scenes[0].roots).push_back(id);
  return id;
}

Primitive& addSquare(Model& model, NodeId node, float side) {
  const float half = side / 2;
  Primitive square;
  square.indices = {0, 1, 2, 0, 2, 3};
  square.positions = {{-half, -half, 0}, {half, -half, 0}, {half, half, 0}, {-half, half, 0}};
  square.normals.assign(4, {0, 0, 1});
  square.uvs = {{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};
  model.nodes[node].mesh = model.meshes.add({{model.nodes[node].name}, {square}});
  return model.meshes.back().primitives[0];
}

Model twoBoneRig() {
  Model model;
  const NodeId hips = hang(model, "Hips", hang(model, "Armature"), {{0, 1, 0}});
  const NodeId spine = hang(model, "Spine", hips, {{0, 1, 0}});
  const NodeId body = hang(model, "Body");
  Primitive& square = addSquare(model, body);
  for (glm::vec3& position : square.positions) position.y += 3;
  square.influences = {{std::vector<glm::u16vec4>(4, {1, 0, 0, 0}), std::vector<glm::vec4>(4, {1, 0, 0, 0})}};
  model.nodes[body].skin = model.skins.add({{}, {hips, spine}, {toMatrix({{0, -1, 0}}), toMatrix({{0, -2, 0}})}});
  return model;
}

Track turnTrack(NodeId node, const glm::quat& from, const glm::quat& to) {
  return {{},
          node,
          Track::Property::Rotation,
          Interpolation::Linear,
          {0, 1},
          {from.x, from.y, from.z, from.w, to.x, to.y, to.z, to.w}};
}

Track moveTrack(NodeId node, const glm::vec3& from, const glm::vec3& to) {
  return {{},
          node,
          Track::Property::Translation,
          Interpolation::Linear,
          {0, 1},
          {from.x, from.y, from.z, to.x, to.y, to.z}};
}

glm::quat turn(float degrees, const glm::vec3& axis) { return glm::angleAxis(glm::radians(degrees), axis); }

NodeId nodeNamed(const Model& model, std::string_view name) {
  const auto found = std::ranges::find(model.nodes, name, &Node::name);
  if (found == model.nodes.end()) throw std::runtime_error(fmt::format("no node is called {}", name));
  return NodeId(found - model.nodes.begin());
}

glm::vec3 whereIs(const Model& model, std::string_view name) {
  return restMatrices(model)[nodeNamed(model, name).index][3];
}

glm::vec3 whereIs(const Model& model, std::string_view name, float time) {
  const Clip& clip = model.clips.at(model.clips.size() - 1);
  return worldMatrices(model, poseAt(model, clip, time))[nodeNamed(model, name).index][3];
}

Bytes pngRow(std::initializer_list<uint32_t> pixels) {
  Image image{static_cast<int>(pixels.size()), 1};
  for (const uint32_t pixel : pixels) appendValue(image.pixels, __builtin_bswap32(pixel));
  return encodePng(image);
}

uint32_t pixelAt(const Image& image, int x, int y) {
  const uint8_t* pixel = image.at(x, y);
  return uint32_t{pixel[0]} << 24 | pixel[1] << 16 | pixel[2] << 8 | pixel[3];
}

testing::AssertionResult isNear(const glm::vec3& actual, const glm::vec3& expected, float tolerance) {
  if (glm::distance(actual, expected) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("({}, {}, {}) is not ({}, {}, {})", actual.x, actual.y, actual.z,
                                                    expected.x, expected.y, expected.z);
}

}  // namespace smelt::test
