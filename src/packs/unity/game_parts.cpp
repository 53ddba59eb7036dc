#include "packs/unity/game_parts.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include <fmt/format.h>

#include "core/json.h"
#include "geometry/transform_mesh.h"
#include "model/hierarchy.h"
#include "model/level_marks.h"
#include "model/material.h"

namespace smelt::unity {
namespace {

// The shapes of KHR_implicit_shapes may not be flat, as Unity's may.
constexpr float kThinnestShape = 1e-4f;

bool movesByItself(const Components& components) {
  const bool isScripted = components.isReferenced || std::ranges::any_of(components.scripts, &std::string::size);
  return components.body || components.isAgent || (isScripted && !components.isStatic);
}

std::vector<std::string> readLayerNames(Assets& assets) {
  std::vector<std::string> names;
  const Path file = assets.root() / "ProjectSettings/TagManager.asset";
  if (assets.root().empty() || !assets.files().allows(file) || !assets.files().exists(file)) return names;
  // Without it, layers still have their numbers.
  ignoringErrors([&] {
    for (const Object& object : readObjects(*assets.files().read(file), [](int) { return true; })) {
      for (const Value& layer : object.fields()["layers"].items()) names.emplace_back(layer.text());
    }
  });
  return names;
}

// Further UVs serve Unity's lightmaps, which do not ship, and custom streams a shader that has been replaced.
void dropShaderStreams(const Model& model, Primitive& primitive) {
  size_t sets = 1;
  if (primitive.material) {
    forEachSlot(model.materials[primitive.material], [&](std::string_view, const TextureSlot& slot) {
      if (slot.texture) sets = std::max<size_t>(sets, slot.uvSet + 1);
    });
  }
  primitive.uvs.resize(std::min(sets, primitive.uvs.size()));
  primitive.custom.clear();
}

}  // namespace

GameParts::GameParts(const Level& level, Assets& assets, Model& model, std::function<MeshId(const Reference&)> meshOf)
    : level_(level), assets_(assets), model_(model), meshOf_(std::move(meshOf)), moves_(level.scene.objects.size()) {
  const std::vector<GameObject>& objects = level.scene.objects;
  std::vector<bool> animated(objects.size());
  std::set<uint32_t> unfit;
  for (const uint32_t index : level.order) {
    const GameObject& object = objects[index];
    animated[index] = object.components.isAnimated || (object.parent != kNoIndex && animated[object.parent]);
    moves_[index] = movesByItself(object.components) || (animated[index] && !object.components.isStatic);
    if (object.lodGroup == kNoIndex || !level.states[index].selected || !object.mesh) continue;
    groups_[object.lodGroup].push_back(index);
    // The meshes of a level are joined, so they must be fixed to the group.
    uint32_t at = index;
    while (at != kNoIndex && at != object.lodGroup && !moves_[at]) at = objects[at].parent;
    if (at != object.lodGroup || !object.bones.empty()) unfit.insert(object.lodGroup);
  }
  for (const uint32_t group : unfit) groups_.erase(group);
}

NodeId GameParts::addChild(NodeId parent, Node child) {
  const NodeId id = model_.nodes.add(std::move(child));
  model_.nodes[parent].children.push_back(id);
  return id;
}

std::string GameParts::extrasOf(const Components& components) {
  Json extras = Json::object();
  if (!components.tag.empty()) extras["tag"] = components.tag;
  if (components.layer > 0) {
    if (!layerNames_) layerNames_ = readLayerNames(assets_);
    extras["layer"] = components.layer;
    if (components.layer < std::ssize(*layerNames_) && !(*layerNames_)[components.layer].empty())
      extras["layerName"] = (*layerNames_)[components.layer];
  }
  for (const std::string& guid : components.scripts) {
    const std::optional<Path> file = guid.empty() ? std::nullopt : assets_.find(guid, {});
    if (file && extensionOf(*file) != ".dll") extras["scripts"].push_back(file->stem().text());
  }
  return extras.empty() ? "" : toText(extras);
}

// Unity's cameras look along +Z.
void GameParts::addCamera(const GameObject& object, NodeId node) {
  constexpr float kUsualAspect = 16.0f / 9;
  const Lens& lens = *object.components.lens;
  Camera camera{{object.name}, lens.isOrthographic, glm::radians(std::clamp(lens.fieldOfView, 1.0f, 179.0f))};
  camera.ymag = std::max(std::abs(lens.halfHeight), 1e-3f);
  camera.xmag = kUsualAspect * camera.ymag;
  camera.znear = std::max(lens.nearClip, lens.isOrthographic ? 0 : 1e-3f);
  camera.zfar = std::max(lens.farClip, 2 * camera.znear + 1e-3f);
  const NodeId eye = addChild(node, {{object.name + "_camera"}, {.rotation = {0, 0, 1, 0}}});
  model_.nodes[eye].camera = model_.cameras.add(std::move(camera));
}

// Unity keeps a sphere or a capsule round under any scale, so `local` undoes one that is not uniform.
std::optional<Extension> GameParts::colliderOf(const Collider& collider, const glm::vec3& scale, Transform& local) {
  if (collider.type == Class::MeshCollider) {
    const MeshId mesh = collider.mesh ? meshOf_(collider.mesh) : MeshId();
    if (!mesh) return std::nullopt;
    if (!geometries_[mesh]) geometries_[mesh] = model_.nodes.add({.mesh = mesh});
    return meshCollider(geometries_[mesh], collider.isConvex, collider.isTrigger);
  }
  local.translation = mirrorX(collider.centre);
  Json shape;
  if (collider.type == Class::BoxCollider) {
    const glm::vec3 size = glm::max(glm::abs(collider.size), kThinnestShape);
    shape = {{"type", "box"}, {"box", {{"size", shortFloats({&size.x, 3})}}}};
  } else {
    const auto axis = static_cast<int>(collider.direction);
    const float largest = std::max({scale.x, scale.y, scale.z});
    const float smallest = std::min({scale.x, scale.y, scale.z});
    if (!(smallest > 0)) return std::nullopt;
    const glm::vec3 shares = largest < 1.001f * smallest ? glm::vec3(1) : scale / largest;
    const bool isSphere = collider.type == Class::SphereCollider;
    const float across = isSphere ? 1 : std::max(shares[(axis + 1) % 3], shares[(axis + 2) % 3]);
    const float radius = std::max(std::abs(collider.radius) * across, kThinnestShape);
    const float between = isSphere ? 0 : collider.height * shares[axis] - 2 * radius;
    local.scale = 1.0f / shares;
    shape = {{"type", "sphere"}, {"sphere", {{"radius", shortFloat(radius)}}}};
    if (between > kThinnestShape) {
      constexpr float kHalf = std::numbers::sqrt2_v<float> / 2;
      if (axis != 1) local.rotation = axis == 0 ? glm::quat(kHalf, 0, 0, kHalf) : glm::quat(kHalf, kHalf, 0, 0);
      std::swap(local.scale[axis], local.scale[1]);
      shape = {
          {"type", "capsule"},
          {"capsule",
           {{"height", shortFloat(between)}, {"radiusBottom", shortFloat(radius)}, {"radiusTop", shortFloat(radius)}}}};
    }
  }
  const size_t index = shapes_.try_emplace(toText(shape), shapes_.size()).first->second;
  return Extension{std::string(kBodiesExtension), fmt::format(R"({{"{}":{{"geometry":{{"shape":{}}}}}}})",
                                                              collider.isTrigger ? "trigger" : "collider", index)};
}

void GameParts::addPhysics(uint32_t object, NodeId node) {
  const Components& components = level_.scene.objects[object].components;
  if (const std::optional<Body>& body = components.body) {
    Json motion{{"mass", shortFloat(std::max(body->mass, 1e-7f))}};
    if (body->isKinematic) motion["isKinematic"] = true;
    if (!body->usesGravity) motion["gravityFactor"] = 0;
    model_.nodes[node].extensions.push_back({std::string(kBodiesExtension), toText({{"motion", motion}})});
  }
  const glm::mat4 world(level_.states[object].world.matrix);
  const glm::vec3 scale(glm::length(world[0]), glm::length(world[1]), glm::length(world[2]));
  for (const Collider& collider : components.colliders) {
    Transform local;
    std::optional<Extension> made = collider.enabled ? colliderOf(collider, scale, local) : std::nullopt;
    if (!made) continue;
    const bool fitsNode = local == Transform() && !model_.nodes[node].extension(kBodiesExtension);
    model_.nodes[fitsNode ? node : addChild(node, {.local = local})].extensions.push_back(std::move(*made));
  }
}

void GameParts::add(uint32_t object, NodeId node) {
  const GameObject& source = level_.scene.objects[object];
  model_.nodes[node].extras = extrasOf(source.components);
  if (moves_[object]) model_.nodes[node].extensions.push_back({std::string(kMovesExtension), "{}"});
  if (source.components.lens) addCamera(source, node);
  addPhysics(object, node);
}

// Leaves one mesh for each level, on nodes that are named as any model's own levels are.
void GameParts::joinGroup(uint32_t group, const std::vector<NodeId>& nodes) {
  const std::vector<GameObject>& objects = level_.scene.objects;
  std::map<int, std::vector<std::pair<MeshId, glm::mat4>>> levels;
  for (const uint32_t index : groups_.at(group)) {
    const MeshId mesh = nodes[index] ? std::exchange(model_.nodes[nodes[index]].mesh, {}) : MeshId();
    if (mesh) model_.nodes[nodes[index]].extensions.push_back({std::string(kEmptiedExtension), "{}"});
    glm::mat4 matrix(1);
    for (uint32_t at = index; mesh && at != group; at = objects[at].parent)
      matrix = toMatrix(model_.nodes[nodes[at]].local) * matrix;
    for (uint32_t bits = objects[index].lodLevels; mesh && bits; bits &= bits - 1)
      levels[std::countr_zero(bits)].emplace_back(mesh, matrix);
  }
  // Half the height of a view of 60 degrees, at a distance of 1.
  constexpr float kHalfView = 0.57735f;
  const LodGroup settings = objects[group].components.lodGroup.value_or(LodGroup());
  std::vector<float> distances;
  for (const auto& [level, parts] : levels) {
    if (level < std::ssize(settings.heights) && settings.heights[level] > 0)
      distances.push_back(settings.size / (2 * kHalfView * settings.heights[level]));
  }
  // Equal groups share their meshes, which must then have the same lower levels and distances.
  std::string key(asText(bytesOf(distances)));
  for (const auto& [level, parts] : levels) key += fmt::format("{} {}", parts.size(), asText(bytesOf(parts)));
  for (size_t count = 0; const auto& [level, parts] : levels) {
    MeshId& joined = joinedMeshes_[fmt::format("{} {}", count, key)];
    if (!joined) {
      Mesh mesh{{model_.meshes[parts[0].first].name}};
      for (const auto& [part, matrix] : parts) {
        for (Primitive primitive : model_.meshes[part].primitives) {
          primitive.targets.clear();
          transformPrimitive(mesh.primitives.emplace_back(std::move(primitive)), matrix);
        }
      }
      joined = model_.meshes.add(std::move(mesh));
    }
    Node node{{fmt::format("{}_LOD{}", objects[group].name, count)}, {}, {}, joined};
    if (count++ == 0 && !distances.empty())
      node.extensions.push_back({std::string(kLodDistancesExtension), toText(shortFloats(distances))});
    addChild(nodes[group], std::move(node));
  }
}

void GameParts::finish(const std::vector<NodeId>& nodes) {
  for (const auto& [group, renderers] : groups_) joinGroup(group, nodes);
  for (Mesh& mesh : model_.meshes) {
    for (Primitive& primitive : mesh.primitives) dropShaderStreams(model_, primitive);
  }
  std::vector<std::string_view> shapes(shapes_.size());
  for (const auto& [json, index] : shapes_) shapes[index] = json;
  if (!shapes.empty())
    model_.extensions.push_back(
        {std::string(kShapesExtension), fmt::format(R"({{"shapes":[{}]}})", fmt::join(shapes, ","))});
}

std::set<Path> filesUsedByScripts(Assets& assets) {
  static constexpr std::array kUsers{Class::MonoBehaviour, Class::AudioSource, Class::SpriteRenderer,
                                     Class::PrefabInstance};
  std::set<Path> used;
  std::set<Path> seen{assets.source()};
  for (std::vector<Path> waiting{assets.source()}; !waiting.empty();) {
    const Path file = std::move(waiting.back());
    waiting.pop_back();
    const auto follow = [&](const Reference& reference, bool isUsed) {
      const std::optional<Path> path =
          reference.guid.empty() || isBuiltIn(reference) ? std::nullopt : assets.find(reference.guid, {});
      if (!path || extensionOf(*path) == ".unity") return;
      if (isUsed) used.insert(*path);
      const bool hasScripts = extensionOf(*path) == ".prefab" || extensionOf(*path) == ".asset";
      if (hasScripts && seen.insert(*path).second) waiting.push_back(*path);
    };
    // A file that cannot be read is reported with the level that holds it.
    ignoringErrors([&] {
      for (const Object& object : readObjects(*assets.files().read(file), [](int id) {
             return std::ranges::count(kUsers, static_cast<Class>(id)) > 0;
           })) {
        const Value fields = object.fields();
        std::vector<Reference> references;
        if (static_cast<Class>(object.classId) != Class::PrefabInstance) collectReferences(fields, references);
        for (const char* source : {"m_SourcePrefab", "m_ParentPrefab"}) follow(fields[source].reference(), false);
        for (const Value& change : fields["m_Modification"]["m_Modifications"].items()) {
          const std::string_view path = change["propertyPath"].text();
          if (path != "m_Mesh" && !path.starts_with("m_Materials"))
            references.push_back(change["objectReference"].reference());
        }
        for (const Reference& reference : references) follow(reference, true);
      }
    });
  }
  return used;
}

}  // namespace smelt::unity
