#include "editing/project_edits.h"

#include <algorithm>

#include "core/json.h"
#include "editing/document.h"

namespace smelt {
namespace {

void editListOfProject(const Project& project, const char* key, const std::function<void(Json&)>& edit) {
  const std::lock_guard lock(Document::editing);
  const Document document(project, std::string(kConfigName), project.root / kConfigName);
  Json config = document.read();
  if (config.empty()) config["version"] = 1;
  Json list = config.value(key, Json::array());
  if (!list.is_array()) throw Error("settings.invalid", '"' + std::string(key) + "\" must be a list").in(document.name);
  edit(list);
  config[key] = std::move(list);
  document.write(config);
}

}  // namespace

void patchRule(const Project& project, const std::string& match, const Json& patch) {
  if (!patch.is_object() || patch.contains("match"))
    throw Error("settings.invalid", "the changes must be an object of settings");
  editListOfProject(project, "defaults", [&](Json& rules) {
    const auto same = std::ranges::find_if(
        rules, [&](const Json& rule) { return rule.is_object() && rule.value("match", Json()) == match; });
    Json rule = same == rules.end() ? Json::object() : *same;
    if (same != rules.end()) rules.erase(same);
    rule.erase("match");
    applyPatch(rule, patch);
    Report warnings;
    checkSharedSettings(rule, warnings);
    if (rule.empty()) return;
    rule["match"] = match;
    rules.push_back(std::move(rule));
  });
}

void includeSource(const Project& project, const std::string& path) {
  // Globs have no escapes. The path's leading slash keeps a bare name from matching in every folder.
  std::string glob = path;
  std::ranges::replace_if(glob, [](char c) { return c == '*' || c == '{' || c == '}'; }, '?');
  editListOfProject(project, "include", [&](Json& globs) {
    if (std::ranges::count(globs, Json(glob)) == 0) globs.push_back(glob);
  });
}

}  // namespace smelt
