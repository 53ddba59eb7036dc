#include "assembly/model_xml.h"

#include <sstream>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "core/decode_text.h"
#include "core/json.h"
#include "core/limits.h"
#include "core/text.h"

namespace smelt {
namespace {

constexpr int kMaxTemplates = 16;

constexpr std::string_view kPadding = " \t\r\n\"";

Path locate(const Path& from, std::string_view name, Files& files) {
  if (const std::optional<Path> found = files.find(from.parent(), trimmed(name, kPadding))) return *found;
  throw Error("merge.file-missing", fmt::format("names \"{}\", which is not there", trimmed(name, kPadding)));
}

// The simulator takes names in any letter case.
std::vector<pugi::xml_node> childrenOf(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node& child : parent.children()) {
    if (toLower(child.name()) == name) found.push_back(child);
  }
  return found;
}

pugi::xml_attribute attributeOf(const pugi::xml_node& node, std::string_view name) {
  return node.find_attribute([&](const pugi::xml_attribute& each) { return toLower(each.name()) == name; });
}

std::vector<XmlLod> readLods(const Path& path, Files& files, int depth) {
  if (depth > kMaxTemplates) throw Error("merge.xml", "is a template of itself");
  const SharedBytes bytes = files.read(path);
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = document.load_buffer(bytes->data(), bytes->size()); !result) {
    throw Error("merge.xml", fmt::format("is not XML: {}, at byte {}", result.description(), result.offset));
  }
  const std::vector<pugi::xml_node> infos = childrenOf(document, "modelinfo");
  const std::vector<pugi::xml_node> lists = infos.empty() ? infos : childrenOf(infos[0], "lods");
  const pugi::xml_node list = lists.empty() ? pugi::xml_node() : lists[0];

  std::vector<XmlLod> lods;
  if (const pugi::xml_attribute name = attributeOf(list, "template")) {
    const Path inherited = locate(path, name.value(), files);
    lods = inFile(inherited, [&] { return readLods(inherited, files, depth + 1); });
  }
  const size_t inheritedCount = lods.size();
  for (const pugi::xml_node& element : childrenOf(list, "lod")) {
    const pugi::xml_attribute index = attributeOf(element, "index");
    const bool extends = index && inheritedCount;
    if (extends && index.as_uint() >= inheritedCount) {
      throw Error("merge.xml", fmt::format("adds to LOD {}, but its template has {}", index.value(), inheritedCount));
    }
    XmlLod& lod = extends ? lods[index.as_uint()] : lods.emplace_back(XmlLod{0, {{}}});
    lod.minSize = attributeOf(element, "minsize").as_double(lod.minSize);
    if (const pugi::xml_attribute file = attributeOf(element, "modelfile")) {
      lod.models[0] = locate(path, file.value(), files);
    } else if (!extends) {
      lod.models[0] = locate(path, fmt::format("{}_LOD{}.gltf", path.stem().text(), lods.size() - 1), files);
    }
    for (const pugi::xml_node& merge : childrenOf(element, "mergemodel")) {
      lod.models.push_back(locate(path, merge.text().get(), files));
    }
  }
  if (lods.empty()) throw Error("merge.xml", "has no <LOD> in <ModelInfo><LODS>");
  return lods;
}

Path xmlOfConfig(const Path& path, Files& files, Report& report) {
  std::istringstream lines{decodeText(*files.read(path))};
  std::optional<Path> xml;
  for (std::string line; std::getline(lines, line);) {
    line.resize(std::min({line.size(), line.find(';'), line.find("//")}));
    const size_t equals = line.find('=');
    if (equals == line.npos) continue;
    const std::string key = toLower(trimmed(std::string_view(line).substr(0, equals), kPadding));
    const std::string_view name = trimmed(std::string_view(line).substr(equals + 1), kPadding);
    if (name.empty() || (key != "normal" && key != "exterior" && key != "interior")) continue;
    if (xml) {
      report.add({Severity::Warning, "merge.second-model", path,
                  fmt::format("also names {}, which was not merged", name), "Merge that file on its own."});
    } else {
      xml = locate(path, name, files);
    }
  }
  if (!xml) throw Error("merge.xml", "names no model as normal=, exterior= or interior=");
  return *xml;
}

Json elementsBelow(const pugi::xml_node& parent, size_t depth) {
  if (depth > limits::kNodeDepth / 8)
    throw Error("merge.xml", fmt::format("nests more than {} deep", limits::kNodeDepth / 8));
  Json list = Json::array();
  for (const pugi::xml_node& node : parent.children()) {
    const std::string name = toLower(node.name());
    if (node.type() != pugi::node_element || (depth == 1 && name == "lods")) continue;
    Json children = elementsBelow(node, depth + 1);
    if (depth == 0 && name == "modelinfo") {
      list.insert(list.end(), children.begin(), children.end());
      continue;
    }
    Json& element = list.emplace_back(Json{{"name", node.name()}});
    for (const pugi::xml_attribute& attribute : node.attributes())
      element["attributes"][attribute.name()] = attribute.value();
    if (const std::string_view text = trimmed(node.text().get(), " \t\r\n"); !text.empty()) element["text"] = text;
    if (!children.empty()) element["children"] = std::move(children);
  }
  return list;
}

}  // namespace

bool holdsModelInfo(ByteView xml) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  const std::vector<pugi::xml_node> infos = childrenOf(document, "modelinfo");
  return !infos.empty() && !childrenOf(infos[0], "lods").empty();
}

std::string behavioursOfModelXml(ByteView xml) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  return toText(elementsBelow(document, 0));
}

bool isModelXml(const Path& path) { return extensionOf(path) == ".xml" || extensionOf(path) == ".cfg"; }

std::vector<XmlLod> readModelXml(const Path& path, Files& files, Report& report) {
  const Path xml = extensionOf(path) == ".cfg" ? inFile(path, [&] { return xmlOfConfig(path, files, report); }) : path;
  return inFile(xml, [&] { return readLods(xml, files, 0); });
}

}  // namespace smelt
