#include "formats/fbx/skipped.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "core/text.h"
#include "formats/fbx/geometry.h"

namespace smelt::fbx {
namespace {

std::string_view unsupportedShape(std::string_view subtype) {
  if (subtype == "NurbsCurve") return "NURBS curves";
  if (subtype.find("Nurb") != subtype.npos) return "NURBS surfaces";
  if (subtype == "Patch") return "patches";
  return subtype == "Line" ? "lines" : "";
}

// What kind of thing is lost with this object, in the plural, or nothing.
std::string_view skippedKind(const Object& object) {
  if (object.kind == "Model") {
    const Object* geometry = object.sourceOf("Geometry");
    return unsupportedShape(geometry ? geometry->subtype : object.subtype);
  }
  if (object.kind == "Deformer" && object.subtype == "VertexCacheDeformer") return "vertex caches";
  if (object.kind == "Constraint") return "constraints";
  return object.kind == "Audio" ? "audio clips" : "";
}

std::string quoted(const Object& object) { return fmt::format("\"{}\"", object.name); }

}  // namespace

void reportSkipped(const Document& document, Report& report) {
  std::map<std::string_view, std::vector<std::string>> skipped;
  std::vector<std::string> hidden;
  std::vector<std::string> lodGroups;
  for (const Object& object : document.objects()) {
    if (const std::string_view kind = skippedKind(object); !kind.empty()) skipped[kind].push_back(quoted(object));
    if (object.kind != "Model") continue;
    if (std::ranges::count(object.sources, "LookAtProperty", &Connection::property))
      skipped["the look-at targets of"].push_back(quoted(object));
    if (object.subtype == "LodGroup") lodGroups.push_back(quoted(object));
    const Object* geometry = geometryOf(object);
    if (!geometry) continue;
    if (object.properties.real("Visibility", 1) == 0) hidden.push_back(quoted(object));
    if ((*geometry)["Smoothness"].integer() > 0) skipped["the subdivision of"].push_back(quoted(object));
  }
  for (const auto& [kind, names] : skipped) {
    report.warn("fbx.skipped", fmt::format("skipped {} {}", kind, listNames(names, names.size())),
                "Convert or bake them before you export.");
  }
  if (!hidden.empty()) report.note("fbx.hidden", fmt::format("kept meshes that the file hides: {}", listNames(hidden)));
  if (!lodGroups.empty()) {
    report.note("fbx.lod-group", fmt::format("kept every level of the LOD groups {}", listNames(lodGroups)),
                "Pick one level with --keep.");
  }
}

}  // namespace smelt::fbx
