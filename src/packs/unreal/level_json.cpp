#include <fmt/core.h>

#include "core/json.h"
#include "core/rounding.h"
#include "packs/unreal/level.h"

namespace smelt::unreal {
namespace {

// To a millionth, and without the minus zero that mirroring makes.
Json roundedList(std::initializer_list<float> values) {
  Json list = Json::array();
  for (const float value : values) list.push_back(shortFloat(static_cast<float>(roundedTo(value, 1e6))));
  return list;
}

// A row is a line, so that a large level needs no tree in memory and compares well.
void appendLine(std::string& rows, const std::string& row) {
  rows.append(rows.empty() ? "\n    " : ",\n    ").append(row);
}

}  // namespace

std::string jsonOf(const Level& level, const PackageFile& map, Report& report) {
  std::map<std::string, size_t> counts;
  std::map<std::string, size_t> leftOut = level.leftOut;
  std::string instances;
  size_t total = 0;
  for (const Actor& actor : level.actors) {
    for (const LevelPart& part : actor.parts) {
      if (actor.isEditorOnly || part.isHidden) continue;
      if (part.mesh.empty()) {
        ++leftOut[part.light ? "lights" : "BlockingVolume"];
        continue;
      }
      Json row{{"name", actor.name}, {"prefab", part.mesh}, {"group", actor.folder}};
      for (const MaterialSlot& slot : part.materials)
        row["materials"].push_back(slot.material.empty() ? Json() : Json(slot.material));
      for (const Placement& copy : part.copies) {
        const auto [position, turn, scale] = copy.within({});
        row["position"] = roundedList({position.x, position.y, position.z});
        row["rotation"] = roundedList({turn.x, turn.y, turn.z, turn.w});
        row["scale"] = roundedList({scale.x, scale.y, scale.z});
        appendLine(instances, toText(row));
        ++counts[part.mesh];
        ++total;
      }
    }
  }
  std::string meshes;
  for (const auto& [path, count] : counts)
    appendLine(meshes, toText(path) + ": " + toText({{"path", path}, {"name", assetNameOf(path)}, {"count", count}}));
  reportLeftOut(leftOut, report);
  report.set("meshObjects", total);
  return fmt::format("{{\n  \"source\": {},\n  \"prefabs\": {{{}\n  }},\n  \"instances\": [{}\n  ]\n}}\n",
                     toText(map.file.filename().text()), meshes, instances);
}

}  // namespace smelt::unreal
