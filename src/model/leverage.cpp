#include "model/leverage.h"

#include <algorithm>

#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/pose.h"

namespace smelt {
namespace {

float largest(const glm::vec3& v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

float longest(const std::vector<glm::vec3>& vectors) {
  float squared = 0;
  for (const glm::vec3& v : vectors) squared = std::max(squared, glm::dot(v, v));
  return std::sqrt(squared);
}

void measureSkin(const Skin& skin, const Mesh& mesh, float morphed, RigShape& shape) {
  for (const Primitive& primitive : mesh.primitives) {
    for (const InfluenceSet& set : primitive.influences) {
      for (size_t v = 0; v < primitive.vertexCount(); ++v) {
        for (int k = 0; k < 4; ++k) {
          if (set.weights[v][k] == 0) continue;
          const glm::mat4& bind = skin.inverseBinds[set.joints[v][k]];
          const float distance = glm::length(glm::vec3(bind * glm::vec4(primitive.positions[v], 1)));
          float& radius = shape.radius[skin.joints[set.joints[v][k]].index];
          radius = std::max(radius, distance + morphed * glm::length(bind[0]));
        }
      }
    }
  }
}

bool isStill(const Track& track) {
  return std::equal(track.values.begin() + static_cast<ptrdiff_t>(widthOf(track)), track.values.end(),
                    track.values.begin());
}

}  // namespace

RigShape measureRig(const Model& model) {
  RigShape shape{.order = parentsFirst(model),
                 .radius = std::vector<float>(model.nodes.size()),
                 .meshScale = std::vector<float>(model.nodes.size(), 1),
                 .diagonal = extentOf(model).diagonal()};
  std::vector<float> meshRadius;
  for (const Mesh& mesh : model.meshes) {
    std::vector<float>& sizes = shape.morphSize.emplace_back(mesh.targetCount());
    float& radius = meshRadius.emplace_back();
    for (const Primitive& primitive : mesh.primitives) {
      radius = std::max(radius, longest(primitive.positions));
      for (size_t t = 0; t < sizes.size(); ++t) sizes[t] = std::max(sizes[t], longest(primitive.targets[t].positions));
    }
  }
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const Node& node = model.nodes[i];
    if (!node.mesh) continue;
    const std::vector<float>& sizes = shape.morphSize[node.mesh.index];
    const float morphed = sizes.empty() ? 0 : std::ranges::max(sizes);
    if (node.skin) {
      measureSkin(model.skins[node.skin], model.meshes[node.mesh], morphed, shape);
      shape.meshScale[i] = glm::length(model.skins[node.skin].inverseBinds[0][0]);
    } else {
      shape.radius[i] = std::max(shape.radius[i], meshRadius[node.mesh.index] + morphed);
    }
  }
  return shape;
}

std::vector<Leverage> leverages(const Model& model, const Clip& clip, const RigShape& shape) {
  std::vector<Leverage> nodes(model.nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    nodes[i].offset = glm::length(model.nodes[i].local.translation);
    nodes[i].scale = largest(model.nodes[i].local.scale);
  }
  for (const Track& track : clip.tracks) {
    if (!track.node) continue;
    Leverage& node = nodes[track.node.index];
    node.tracks += !isStill(track);
    if (track.property != Track::Property::Translation && track.property != Track::Property::Scale) continue;
    for (size_t i = 0; i < track.values.size(); i += 3) {
      const glm::vec3 value(track.values[i], track.values[i + 1], track.values[i + 2]);
      if (track.property == Track::Property::Translation) node.offset = std::max(node.offset, glm::length(value));
      if (track.property == Track::Property::Scale) node.scale = std::max(node.scale, largest(value));
    }
  }
  for (const NodeId id : shape.order) {
    const Leverage& node = nodes[id.index];
    for (const NodeId child : model.nodes[id].children) {
      nodes[child.index].parentScale = node.parentScale * node.scale;
      nodes[child.index].tracksAbove = node.tracksAbove + node.tracks;
    }
  }
  for (auto id = shape.order.rbegin(); id != shape.order.rend(); ++id) {
    Leverage& node = nodes[id->index];
    const float worldScale = node.parentScale * node.scale;
    node.reach = std::max(shape.radius[id->index], worldScale > 0 ? kMinReach * shape.diagonal / worldScale : 0);
    for (const NodeId childId : model.nodes[*id].children) {
      const Leverage& child = nodes[childId.index];
      node.reach = std::max(node.reach, child.offset + child.scale * child.reach);
      node.tracksBelow = std::max(node.tracksBelow, child.tracksBelow + child.tracks);
    }
  }
  return nodes;
}

}  // namespace smelt
