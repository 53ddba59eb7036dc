#include "formats/unreal/collision.h"

#include <algorithm>
#include <set>

#include "formats/unreal/skeleton.h"
#include "formats/unreal/space.h"

namespace smelt::unreal {
namespace {

// Physics engines take 256, and finding a hull takes quadratic time.
constexpr size_t kMaxHullPoints = 4096;

// Until 4.15 or so a shape is turned by a quaternion.
Placement placementOfShape(const Properties& shape) {
  Placement local = placementOf(readTriple(shape, "Center"), readTriple(shape, "Rotation"));
  if (std::optional<Archive> in = shape.open("Orientation")) {
    const auto turn = in->read<glm::vec4>();
    local.rotation = glm::normalize(glm::dquat(turn.w, -turn.x, -turn.z, -turn.y));
  }
  return local;
}

Primitive hullOf(const Properties& shape) {
  const Placement placement = placementOf(shape.child("Transform"));
  auto [count, in] = shape.items("VertexData");
  if (count > kMaxHullPoints) throw damaged("a convex shape has far too many points");
  std::vector<glm::vec3> points;
  while (points.size() < count)
    points.emplace_back((placement * Placement{toPoint({in.real(), in.real(), in.real()})}).translation);
  requireFinite(bytesOf(points), "a point of a convex shape");
  return convexHullOf(points);
}

}  // namespace

Collision readCollision(const Properties& owner, std::string_view name) {
  const Export* object = owner.package().exportAt(owner.value<ObjectRef>(name));
  if (!object) return {};
  const Properties body = readObject(owner.package(), *object).properties;
  Collision collision{.usesTriangles = body.word("CollisionTraceFlag") == "CTF_UseComplexAsSimple",
                      .profile = body.child("DefaultInstance").word("CollisionProfileName")};
  using Type = CollisionShape::Type;
  const auto add = [&](Type type, const Properties& shape, std::array<const char*, 3> sizes) {
    const glm::vec3 size(shape.value<float>(sizes[0]), shape.value<float>(sizes[1]), shape.value<float>(sizes[2]));
    requireFinite(bytesOf(std::span(&size, 1)), "the size of a collision shape");
    collision.shapes.push_back({type, placementOfShape(shape), glm::abs(glm::dvec3(size)) * kMetresPerUnit});
  };
  const Properties shapes = body.child("AggGeom");
  for (const Properties& box : shapes.children("BoxElems")) add(Type::Box, box, {"X", "Z", "Y"});
  for (const Properties& sphere : shapes.children("SphereElems")) add(Type::Sphere, sphere, {"Radius", "", ""});
  for (const Properties& capsule : shapes.children("SphylElems")) add(Type::Capsule, capsule, {"Radius", "Length", ""});
  for (const Properties& convex : shapes.children("ConvexElems")) {
    Primitive hull = hullOf(convex);
    if (!hull.indices.empty()) collision.shapes.push_back({.type = Type::Hull, .hull = std::move(hull)});
  }
  return collision;
}

// Starts from a tetrahedron. Each further point takes the place of the faces that it sees, and is joined to their rim.
Primitive convexHullOf(std::span<const glm::vec3> points) {
  using Face = std::array<uint32_t, 3>;
  if (points.size() < 4) return {};
  const auto at = [&](uint32_t index) { return glm::dvec3(points[index]); };
  const auto normalOf = [&](const Face& face) {
    return glm::cross(at(face[1]) - at(face[0]), at(face[2]) - at(face[0]));
  };
  const auto heightOf = [&](const Face& face, uint32_t point) {
    return glm::dot(normalOf(face), at(point) - at(face[0]));
  };
  const auto farthest = [&](const auto& distance) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < points.size(); ++i) best = distance(i) > distance(best) ? i : best;
    return best;
  };
  Face base{0, farthest([&](uint32_t i) { return glm::length(at(i) - at(0)); }), 0};
  base[2] = farthest([&](uint32_t i) { return glm::length(normalOf({0, base[1], i})); });
  const uint32_t tip = farthest([&](uint32_t i) { return std::abs(heightOf(base, i)); });
  if (heightOf(base, tip) == 0) return {};
  if (heightOf(base, tip) > 0) std::swap(base[1], base[2]);
  std::vector<Face> faces{base, {base[1], base[0], tip}, {base[2], base[1], tip}, {base[0], base[2], tip}};

  const double tolerance = 1e-6 * glm::length(at(base[1]) - at(0));  // what rounding to floats leaves of a plane
  for (uint32_t point = 0; point < points.size() && faces.size() <= 2 * points.size(); ++point) {
    std::set<std::pair<uint32_t, uint32_t>> edges;
    std::erase_if(faces, [&](const Face& face) {
      if (heightOf(face, point) <= tolerance * glm::length(normalOf(face))) return false;
      for (size_t k = 0; k < 3; ++k) edges.emplace(face[k], face[(k + 1) % 3]);
      return true;
    });
    for (const auto& [from, to] : edges) {
      if (!edges.contains({to, from})) faces.push_back({from, to, point});
    }
  }
  Primitive hull;
  std::vector<uint32_t> places(points.size(), kNoIndex);
  for (const Face& face : faces) {
    for (const uint32_t point : face) {
      if (places[point] == kNoIndex) {
        places[point] = hull.positions.size();
        hull.positions.push_back(points[point]);
      }
      hull.indices.push_back(places[point]);
    }
  }
  return hull;
}

}  // namespace smelt::unreal
