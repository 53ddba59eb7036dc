#include "assembly/unique_ids.h"

#include <map>
#include <set>

#include "core/json.h"
#include "core/text.h"
#include "smelt/merge.h"

namespace smelt {
namespace {

// The first of each name keeps it, and the others take the lowest free suffix. Returns how many changed.
size_t makeUnique(std::vector<std::string>& names, const std::string& fallback) {
  std::set<std::string> taken;
  std::vector<size_t> clashing;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty() || !taken.insert(foldCase(names[i])).second) clashing.push_back(i);
  }
  std::map<std::string, size_t> suffixes;
  for (const size_t i : clashing) {
    const std::string stem = names[i].empty() ? fallback : names[i];
    do {
      names[i] = stem + "_" + std::to_string(++suffixes[foldCase(stem)]);
    } while (!taken.insert(foldCase(names[i])).second);
  }
  return clashing.size();
}

}  // namespace

std::string idIn(const Element& element, std::string_view extension) {
  const Extension* found = element.extension(extension);
  if (!found) return {};
  const Json json = parseJson(found->json);
  const auto id = json.find("id");
  return id != json.end() && id->is_string() ? id->get<std::string>() : "";
}

std::string uniqueIdOf(const Node& node) {
  const std::string id = idIn(node);
  return id.empty() ? node.name : id;
}

void setUniqueId(Element& element, const std::string& id) {
  element.removeExtension(kUniqueIdExtension);
  if (!id.empty()) element.extensions.push_back({kUniqueIdExtension, toText({{"id", id}})});
}

size_t resolveIds(Model& model) {
  std::vector<std::string> ids;
  std::vector<std::string> clips;
  for (const Node& node : model.nodes) ids.push_back(uniqueIdOf(node));
  for (const Clip& clip : model.clips) clips.push_back(clip.name);
  const size_t changed = makeUnique(ids, "node") + makeUnique(clips, "clip");
  for (size_t i = 0; i < ids.size(); ++i) setUniqueId(model.nodes[i], ids[i]);
  for (size_t i = 0; i < clips.size(); ++i) model.clips[i].name = clips[i];
  return changed;
}

}  // namespace smelt
