#include "server/routes.h"

#include <algorithm>

#include "core/json.h"
#include "core/text.h"

namespace smelt::server {

Reply jsonReply(const Json& json, int status) { return Reply::of(status, "application/json", toText(json)); }

Reply refusalOf(const Message& error) {
  static const std::map<std::string_view, int> kStatuses{
      {"serve.request", 400}, {"settings.", 400},      {"sprite.", 400},
      {"json.", 400},         {"project.dup", 400},    {"file.outside-project", 403},
      {"serve.exists", 409},  {"serve.no-asset", 404}, {"file.missing", 404}};
  const auto known =
      std::ranges::find_if(kStatuses, [&](const auto& row) { return error.code.starts_with(row.first); });
  const std::string text = error.file.empty() ? error.text : error.file + ": " + error.text;
  return jsonReply({{"ok", false}, {"error", text}, {"code", error.code}, {"advice", error.advice}},
                   known == kStatuses.end() ? 500 : known->second);
}

std::optional<Message> errorOfConfig(LiveProject& live) {
  for (Message& message : live.engine().messages()) {
    if (message.severity == Severity::Error && message.file == kConfigName && !message.code.starts_with("budget."))
      return message;
  }
  return std::nullopt;
}

Reply outcomeOfEdit(LiveProject& live, std::span<const std::string> paths) {
  std::string reason;
  for (size_t i = 0; i < paths.size() && reason.empty(); ++i) {
    live.engine().awaitAsset(paths[i]);
    if (const std::optional<Message> error = live.errorOf(paths[i])) {
      reason = paths[i].substr(1) + " does not bake: " + error->text;
    } else if (!live.listingAt(paths[i])) {
      reason = paths[i].substr(1) + " does not ship";
    }
  }
  if (const std::optional<Message> error = errorOfConfig(live))
    reason = "nothing bakes while smelt.json is broken: " + error->text;
  return jsonReply({{"ok", true}, {"baked", reason.empty()}, {"reason", reason}});
}

Json bodyOf(const Request& request) {
  Json body = parseJson(request.body);
  if (!body.is_object() || !body["path"].is_string())
    throw Error("serve.request", "the body must be an object with a \"path\"");
  return body;
}

std::string checkedPath(const Project& project, const std::string& path) {
  if (path.empty() || path.find('\0') != path.npos) throw Error("serve.request", "\"path\" must name an asset");
  const std::string slashed = withForwardSlashes(toNfc(path));
  const Path relative = Path(slashed).withoutRoot().normal();
  const Path file = (project.source / relative).normal();
  if (!isWithin(file, project.source) || !Files(project.root).allows(file))
    throw Error("file.outside-project", "lies outside the project's sources").in(path);
  return relative == "." ? "/" : '/' + std::string(trimmed(relative.text(), "/"));
}

Source requestedSource(LiveProject& live, const std::string& path) {
  const Project project = live.project();
  const std::string wanted = checkedPath(project, path);
  live.catchUpOn(wanted);
  std::optional<Source> source = live.sourceAt(wanted);
  if (!source) throw Error("serve.no-asset", "is no asset of the project").in(path);
  if (!Files(project.root).allows(source->file))
    throw Error("file.outside-project", "is a link that leaves the project").in(path);
  return std::move(*source);
}

}  // namespace smelt::server
