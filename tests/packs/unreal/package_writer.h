#pragma once

#include <string>
#include <vector>

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "platform/bytes.h"

/// Small packages in the layout of UE 5.3 or of UE 4, for the cases that no real file of the corpus has.
namespace smelt::test {

Bytes operator+(Bytes first, const Bytes& second);

template <class... T>
Bytes raw(const T&... values) {
  Bytes bytes;
  (appendValue(bytes, values), ...);
  return bytes;
}

template <class T>
Bytes counted(const std::vector<T>& items) {
  return raw<int32_t>(items.size()) + copyOf(bytesOf(items));
}

/// A string, as a package holds it.
Bytes text(const std::string& value);

class PackageWriter {
 public:
  /// `path` is as in "/Game/Hero/SK_Hero". With `ue4`, the package is of Unreal 4, and that is the number of its
  /// editor's changes: 26 for 4.21, 30 for 4.22 and 40 for 4.27.
  explicit PackageWriter(std::string path, int32_t ue4 = 0) : path_(std::move(path)), ue4_(ue4) {}

  Bytes name(const std::string& text);
  /// A reference to the asset of another package.
  int32_t import(const std::string& path);

  /// A reference to an object inside another that is imported.
  int32_t addImport(const std::string& text, int32_t outer);

  Bytes property(const std::string& key, const Bytes& value, int32_t index = 0);
  Bytes word(const std::string& key, const std::string& value) { return property(key, name(value)); }
  Bytes flag(const std::string& key, bool value = true);
  Bytes child(const std::string& key, const Bytes& properties) { return property(key, properties + name("None")); }
  Bytes children(const std::string& key, const std::vector<Bytes>& items);

  /// The first object is the asset. Returns a reference to it.
  int32_t add(const std::string& className, const Bytes& properties, const Bytes& rest = {});
  /// Likewise, for an object with a name and a place of its own. `type` is an import.
  int32_t place(int32_t type, const std::string& name, int32_t outer, const Bytes& properties, const Bytes& rest = {});
  /// Sets the number of changes by the team that tells the releases of Unreal 5 apart: 225 is 5.7, and 268 is 5.8.
  void setRelease(int32_t changes) { release_ = changes; }
  Bytes finish(const std::string& skeleton = {});

  /// The header and data of a payload that is stored as it is.
  Bytes payload(const Bytes& data);

 private:
  struct Object {
    int32_t type;
    std::string name;
    int32_t outer;
    Bytes body;
  };

  std::string path_;
  int32_t ue4_;
  int32_t release_ = 0;
  int32_t importCount_ = 0;
  std::vector<std::string> names_;
  Bytes imports_;
  std::vector<Object> objects_;
  Bytes payloads_;
};

struct TestBone {
  std::string name;
  int32_t parent = -1;
  glm::dvec3 position{0};
  glm::dvec4 rotation{0, 0, 0, 1};
};

Bytes skeletonPackage(const std::string& path, const std::vector<TestBone>& bones);

/// As a Skeleton and a SkeletalMesh of Unreal 4 hold it: a lone root.
Bytes ue4RootBone(PackageWriter& out);

struct TestTrack {
  std::string bone;
  std::vector<glm::vec3> positions;
  std::vector<glm::vec4> rotations = {};
};

/// At 30 frames a second, with the bare arrays of 5.1 or the tagged ones of 5.0.
Bytes clipPackage(const std::string& path, const std::string& skeleton, const std::vector<TestTrack>& tracks,
                  bool tagged = false);

/// One triangle on the floor, whose points all have the weights.
struct TestMesh {
  std::vector<TestBone> bones{{"root"}};
  std::vector<float> weights{1};  // by bone
  glm::vec3 normal{0, 0, 1};
  std::string material = {};
  bool hasSource = true;
  bool hasMorph = false;  // "Lift", which raises the second point by 10 cm
};

Bytes meshPackage(const std::string& path, const TestMesh& mesh);

/// A StaticMesh of Unreal 4: the square from the origin to 1 m along X and 2 m along Y, and a triangle without area.
/// It collides as a box of 10 x 20 x 30 cm, a sphere, a capsule and a tetrahedron. `ue4` is as for PackageWriter.
Bytes propPackage(const std::string& path, int32_t ue4, const std::string& material = {});

/// The same square as a StaticMesh of Unreal 5, whose one group of polygons has the second slot's name.
Bytes describedPropPackage(const std::string& path, int32_t release);

/// A SkeletalMesh of 4.27 with no import data: one triangle, and the morph target "Lift" as in TestMesh.
Bytes builtMeshPackage(const std::string& path);

/// Eight pixels square, of one colour.
Bytes texturePackage(const std::string& path, const glm::u8vec4& rgba, const std::string& settings = "TC_Default");

/// Its base colour is a mix of red and the parameter "Paint", by the green of `mask` at twice the tiling; or, if the
/// switch "Plain" is set, that parameter alone. Its roughness is one minus a quarter.
Bytes masterPackage(const std::string& path, const std::string& mask);

/// Of a parent that no pack holds, so only names tell what the textures are for.
Bytes instancePackage(const std::string& path, const std::vector<std::pair<std::string, std::string>>& textures);

}  // namespace smelt::test
