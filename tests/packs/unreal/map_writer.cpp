#include "packs/unreal/map_writer.h"

namespace smelt::test {

MapWriter::MapWriter(const std::string& path, const std::string& map) : PackageWriter(path) {
  if (!map.empty()) {
    level_ = addImport("PersistentLevel", import(map));
    return;
  }
  add("World", {});
  last_ = level_ = add("Level", {});
}

int32_t MapWriter::actor(const std::string& type, const std::string& label, const std::string& componentType,
                         const Bytes& component, const Bytes& rest, const Bytes& own) {
  const int32_t actorClass = type.starts_with('/')
                                 ? addImport(type.substr(type.rfind('/') + 1) + "_C", addImport(type, 0))
                                 : addImport(type, 0);
  const int32_t added = place(actorClass, label, level_,
                              property("ActorLabel", text(label)) + property("RootComponent", raw(last_ + 2)) + own);
  return last_ = place(addImport(componentType, 0), "Root", added, component, rest);
}

int32_t MapWriter::prop(const std::string& label, const std::string& mesh, const Bytes& component, const Bytes& own) {
  return actor("StaticMeshActor", label, "StaticMeshComponent", property("StaticMesh", raw(import(mesh))) + component,
               {}, own);
}

void MapWriter::sublevel(const std::string& path, const glm::dvec3& location) {
  last_ = add("LevelStreamingAlwaysLoaded",
              word("WorldAsset", path) + child("LevelTransform", property("Translation", raw(location))));
}

Bytes MapWriter::at(const glm::dvec3& location, const glm::dvec3& rotator, const glm::dvec3& scale) {
  return property("RelativeLocation", raw(location)) + property("RelativeRotation", raw(rotator)) +
         property("RelativeScale3D", raw(scale));
}

Bytes blueprintPackage(const std::string& path, const std::string& mesh) {
  PackageWriter out(path);
  out.add("BlueprintGeneratedClass", {});
  out.place(out.addImport("StaticMeshComponent", 0), "Root_GEN_VARIABLE", 1,
            out.property("StaticMesh", raw(out.import(mesh))));
  return out.finish();
}

}  // namespace smelt::test
