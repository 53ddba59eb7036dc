#pragma once

#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "image/image.h"
#include "model/model.h"

/// Small scenes and rigs to pose, draw and convert.
namespace smelt::test {

/// Adds a node under `parent`, or to the scene.
NodeId hang(Model& model, std::string name, NodeId parent = {}, const Transform& local = {});

/// Puts a square on the node: `side` wide about its origin, facing +Z, with normals and UVs.
Primitive& addSquare(Model& model, NodeId node, float side = 1);

/// "Hips" at Y = 1 and "Spine" 1 above it, under "Armature". A square 1 above the spine is skinned to that.
Model twoBoneRig();

/// A track from 0 to 1 s.
Track turnTrack(NodeId node, const glm::quat& from, const glm::quat& to);
Track moveTrack(NodeId node, const glm::vec3& from, const glm::vec3& to);

glm::quat turn(float degrees, const glm::vec3& axis);

/// Throws if there is none.
NodeId nodeNamed(const Model& model, std::string_view name);

/// Where the node's origin is in the world: at rest, or at `time` of the last clip.
glm::vec3 whereIs(const Model& model, std::string_view name);
glm::vec3 whereIs(const Model& model, std::string_view name, float time);

/// A PNG of one row of RGBA pixels, each as 0xRRGGBBAA.
Bytes pngRow(std::initializer_list<uint32_t> pixels);
uint32_t pixelAt(const Image& image, int x, int y = 0);

testing::AssertionResult isNear(const glm::vec3& actual, const glm::vec3& expected, float tolerance = 1e-4f);

}  // namespace smelt::test
