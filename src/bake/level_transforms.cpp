// Most of a level's JSON is the transforms of its colliders, and each digit costs about half a byte of the download.
#include "bake/level_transforms.h"

#include <algorithm>
#include <cmath>

#include "core/json.h"
#include "model/hierarchy.h"
#include "model/level_marks.h"
#include "model/pose.h"

namespace smelt {
namespace {

constexpr double kStepsPerUnseenMetre = 1000;

// The nearest multiple of the widest power of ten that is no wider than 1 / `steps`.
float withDecimals(float value, double steps) {
  double power = 1;
  while (power < steps && power < 1e20) power *= 10;
  return static_cast<float>(std::round(value * power) / power) + 0.0f;
}

float largestPartOf(const glm::vec3& vector) {
  return std::max({std::abs(vector.x), std::abs(vector.y), std::abs(vector.z)});
}

double largestNumberIn(const Json& json) {
  double largest = json.is_number() ? std::abs(json.get<double>()) : 0;
  if (!json.is_structured()) return largest;
  for (const Json& item : json) largest = std::max(largest, largestNumberIn(item));
  return largest;
}

// How far each node's collider reaches from it, in its own space.
std::vector<double> colliderReaches(const Model& model) {
  const Extension* listed = model.extension(kShapesExtension);
  const Json all = listed ? parseJson(listed->json) : Json();
  std::vector<double> shapes;
  if (all.contains("shapes")) std::ranges::transform(all["shapes"], std::back_inserter(shapes), largestNumberIn);
  std::vector<double> meshes;
  for (const Mesh& mesh : model.meshes) {
    double& reach = meshes.emplace_back();
    for (const Primitive& primitive : mesh.primitives) {
      for (const glm::vec3& position : primitive.positions) reach = std::max<double>(reach, largestPartOf(position));
    }
  }
  std::vector<double> reaches(model.nodes.size());
  for (size_t i = 0; i < reaches.size(); ++i) {
    const Extension* body = model.nodes[i].extension(kBodiesExtension);
    if (!body) continue;
    for (const Link& link : body->links) {
      const MeshId mesh = link.kind == Kind::Node && link.index != kNoIndex ? model.nodes[link.index].mesh : MeshId();
      if (mesh) reaches[i] = std::max(reaches[i], meshes[mesh.index]);
    }
    const Json json = parseJson(body->json);
    for (const char* at : {"/collider/geometry/shape", "/trigger/geometry/shape"}) {
      const Json::json_pointer shape(at);
      if (json.contains(shape) && json[shape].is_number_unsigned() && json[shape] < shapes.size())
        reaches[i] = std::max(reaches[i], shapes[json[shape].get<size_t>()]);
    }
  }
  return reaches;
}

// An editor leaves noise in the last digits, such as a scale of 0.99999994.
void roundSeen(Transform& transform) {
  const auto stepsFor = [](float size) { return 1e5 / std::clamp<double>(size, 1e-15, 1); };
  const float distance = largestPartOf(transform.translation);
  for (int k = 0; k < 3; ++k) {
    transform.translation[k] = withDecimals(transform.translation[k], stepsFor(distance));
    transform.scale[k] = withDecimals(transform.scale[k], stepsFor(std::abs(transform.scale[k])));
  }
  for (int k = 0; k < 4; ++k) transform.rotation[k] = withDecimals(transform.rotation[k], 1e6);
}

// `unit` is the length of a unit of the parent's space, and `reach` that of all that hangs on the node, in metres.
void roundUnseen(Transform& transform, double unit, double reach) {
  constexpr double kFewestTurnSteps = 1e4;
  const double steps = kStepsPerUnseenMetre * std::max(reach, 1.0);
  for (int k = 0; k < 3; ++k) {
    transform.translation[k] = withDecimals(transform.translation[k], kStepsPerUnseenMetre * unit);
    if (transform.scale[k] != 0)
      transform.scale[k] = withDecimals(transform.scale[k], steps / std::abs(transform.scale[k]));
  }
  // A quaternion turns by twice its parts.
  for (int k = 0; k < 4; ++k)
    transform.rotation[k] = withDecimals(transform.rotation[k], std::max(2 * steps, kFewestTurnSteps));
}

}  // namespace

void roundTransforms(Model& model) {
  const std::vector<NodeId> order = parentsFirst(model);
  const std::vector<NodeId> parents = parentsOf(model);
  const std::vector<glm::mat4> world = restMatrices(model);
  const auto unitAt = [&](NodeId id) {
    const glm::mat4 matrix = id ? world[id.index] : glm::mat4(1);
    return std::max({glm::length(matrix[0]), glm::length(matrix[1]), glm::length(matrix[2])});
  };
  // A clip may carry a node anywhere, and at any scale, so what it moves counts as seen.
  std::vector<bool> seen(model.nodes.size());
  for (const Clip& clip : model.clips) {
    for (const Track& track : clip.tracks) {
      if (track.node) seen[track.node.index] = true;
    }
  }
  for (const NodeId id : order) seen[id.index] = seen[id.index] || (parents[id.index] && seen[parents[id.index].index]);
  for (const Skin& skin : model.skins) {
    for (const NodeId joint : skin.joints) seen[joint.index] = true;
  }
  std::vector<double> reaches = colliderReaches(model);
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    Node& node = model.nodes[*id];
    double& reach = reaches[id->index] *= unitAt(*id);
    bool isSeen = seen[id->index] || node.mesh;
    for (const NodeId child : node.children) {
      isSeen |= seen[child.index];
      reach = std::max(reach, reaches[child.index] + glm::distance(world[child.index][3], world[id->index][3]));
    }
    seen[id->index] = isSeen;
    const float unit = unitAt(parents[id->index]);
    isSeen || !std::isnormal(unit) ? roundSeen(node.local) : roundUnseen(node.local, unit, reach);
  }
}

}  // namespace smelt
