#include "formats/fbx/text_scene.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace smelt::test {
namespace {

int64_t ticks(double seconds) { return std::llround(seconds * 46186158000.0); }

}  // namespace

std::string prop(std::string_view name, std::string_view values) {
  return fmt::format("P: \"{}\", \"\", \"\", \"A\",{}\n", name, values);
}

std::string array(std::string_view name, std::string_view numbers) {
  return fmt::format("{}: *{} {{\n a: {}\n}}\n", name, std::ranges::count(numbers, ',') + 1, numbers);
}

std::string layer(std::string_view type, std::string_view mapping, std::string_view arrays) {
  return fmt::format("LayerElement{}: 0 {{\nMappingInformationType: \"{}\"\nReferenceInformationType: \"{}\"\n{}}}\n",
                     type, mapping, arrays.find("Index:") == arrays.npos ? "Direct" : "IndexToDirect", arrays);
}

const std::string kQuad = array("Vertices", "0,0,0,1,0,0,1,1,0,0,1,0") + array("PolygonVertexIndex", "0,1,2,-4");

int TextScene::add(std::string_view kind, std::string_view name, std::string_view subtype, std::string_view properties,
                   std::string_view body, int destination, std::string_view property) {
  objects += fmt::format("{0}: {1}, \"{0}::{2}\", \"{3}\" {{\nProperties70: {{\n{4}}}\n{5}\n}}\n", kind, ++lastId, name,
                         subtype, properties, body);
  connect(lastId, destination, property);
  return lastId;
}

void TextScene::connect(int source, int destination, std::string_view property) {
  connections += property.empty() ? fmt::format("C: \"OO\",{},{}\n", source, destination)
                                  : fmt::format("C: \"OP\",{},{}, \"{}\"\n", source, destination, property);
}

int TextScene::node(std::string_view name, std::string_view properties, int parent, std::string_view subtype) {
  return add("Model", name, subtype, properties, "", parent);
}

int TextScene::mesh(int owner, std::string_view body) { return add("Geometry", "", "Mesh", "", body, owner); }

int TextScene::material(int owner, std::string_view properties, std::string_view name) {
  return add("Material", name, "", properties, "ShadingModel: \"phong\"", owner);
}

int TextScene::texture(int owner, std::string_view property, std::string_view path, std::string_view properties) {
  return add("Texture", property, "", properties, fmt::format("FileName: \"{}\"", path), owner, property);
}

void TextScene::take(std::string_view name, double start, double stop) {
  stack = add("AnimationStack", name, "",
              prop("LocalStart", std::to_string(ticks(start))) + prop("LocalStop", std::to_string(ticks(stop))), "", 0);
  addLayer("");
}

void TextScene::addLayer(std::string_view properties) {
  currentLayer = add("AnimationLayer", "layer", "", properties, "", stack);
}

void TextScene::animate(int target, std::string_view property, std::string_view channel, const Keys& keys) {
  const int curveNode = add("AnimationCurveNode", "", "", "", "", target, property);
  connect(curveNode, currentLayer);
  std::vector<int64_t> times;
  std::vector<double> values;
  for (const auto& [time, value] : keys.points) {
    times.push_back(ticks(time));
    values.push_back(value);
  }
  add("AnimationCurve", "", "", "",
      array("KeyTime", fmt::to_string(fmt::join(times, ","))) +
          array("KeyValueFloat", fmt::to_string(fmt::join(values, ","))) +
          array("KeyAttrFlags", std::to_string(keys.flags)) + array("KeyAttrDataFloat", "0,0,0,0") +
          array("KeyAttrRefCount", std::to_string(times.size())) + keys.more,
      curveNode, fmt::format("d|{}", channel));
}

std::string TextScene::text() const {
  return fmt::format(
      "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{}\"\n}}\nGlobalSettings: "
      "{{\nProperties70: {{\n{}}}\n}}\n"
      "Definitions: {{\n{}}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}",
      creator, settings, definitions, objects, connections);
}

Model TextScene::read(const FbxOptions& options) {
  Files files;
  return readFbx(asBytes(text()), folder / "models/scene.fbx", files, options, report);
}

std::string TextScene::said(std::string_view code) const {
  std::string texts;
  for (const Message& message : report.messages()) texts += message.code == code ? message.text + "\n" : "";
  return texts;
}

Model readFbxBytes(ByteView bytes) {
  Files files;
  Report report;
  return readFbx(bytes, "/nowhere/scene.fbx", files, {}, report);
}

}  // namespace smelt::test
