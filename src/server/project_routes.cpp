// The inspector's routes for the build as a whole: what it weighs, what it leaves out, rules, and new files.
#include <algorithm>

#include "config/scan_rules.h"
#include "core/json.h"
#include "core/text.h"
#include "editing/project_edits.h"
#include "editing/sidecar_edits.h"
#include "reports/weights.h"
#include "server/previews.h"
#include "server/routes.h"

namespace smelt::server {
namespace {

constexpr size_t kMostHeldBackListed = 2000;
constexpr size_t kLargestUpload = size_t{512} << 20;

Json weightsOf(LiveProject& live) {
  std::vector<Weight> weights;
  live.engine().inspect([&](Engine& engine) { weights = weigh(engine); });
  Json list = Json::array();
  for (const Weight& weight : weights) {
    size_t geometry = 0;
    for (const auto& [file, size] : std::span(weight.files).first(weight.ownFiles)) {
      const std::string& name = file;
      if (weight.type == "model" && name.ends_with(".glb"))
        ignoringErrors([&] { geometry += geometryBytesOf(live, name); });
    }
    list.push_back({{"path", weight.path}, {"bytes", weight.ownBytes}, {"geometryBytes", geometry}});
  }
  return list;
}

// Why a file in a folder of sources does not ship. Empty if it does, or will, or is only a part of something that does.
std::string reasonForHoldingBack(Engine& engine, const std::string& path) {
  if (engine.scheduler().find(path)) return {};
  const std::optional<GraphNode> node = engine.graph().nodeAt(path);
  if (!node || node->files.empty() || node->countedAs.starts_with(kNoAsset)) return "no asset";
  if (node->countedAs.starts_with(kIgnoredByGit)) return "ignored";
  const auto messages = engine.messages().find(path);
  const bool holdsCredential = messages != engine.messages().end() &&
                               std::ranges::count(messages->second, "data.credential", &Message::code) > 0;
  return holdsCredential ? "credential" : "";
}

Json heldBackOf(LiveProject& live) {
  const Project project = live.project();
  std::vector<std::pair<Path, std::string>> folders;
  live.engine().inspect([&](Engine& engine) {
    for (const auto& [name, folder] : engine.tree().folders()) {
      if (folder.scope == Scope::All) folders.emplace_back(engine.tree().absolute(name), folder.path);
    }
  });
  Json files = Json::array();
  size_t total = 0;
  for (const auto& [folder, prefix] : folders) {
    std::vector<std::string> paths;
    for (const FolderEntry& entry : listFolder(folder)) {
      const std::string path = prefix + '/' + toNfc(entry.name);
      const auto excludes = [&](const std::string& glob) { return matchesAsset(glob, path.substr(1)); };
      if (!entry.isFolder && !isBookkeeping(entry.name) && std::ranges::none_of(project.exclude, excludes))
        paths.push_back(path);
    }
    live.engine().inspect([&](Engine& engine) {
      for (const std::string& path : paths) {
        const std::string reason = reasonForHoldingBack(engine, path);
        if (!reason.empty() && total++ < kMostHeldBackListed) files.push_back({{"path", path}, {"reason", reason}});
      }
    });
  }
  return {{"total", total}, {"files", std::move(files)}};
}

// The keys that a patch sets, as a patch that takes them away.
Json undoingOf(const Json& patch) {
  Json undoing = patch.is_object() ? Json::object() : Json();
  for (auto item = patch.begin(); patch.is_object() && item != patch.end(); ++item)
    undoing[item.key()] = undoingOf(*item);
  return undoing;
}

// `path` is the rule's glob, and `members` are the assets that it is meant for.
Reply applyRule(LiveProject& live, const Json& body) {
  const Project project = live.project();
  const Json patch = body.value("patch", Json());
  std::vector<Source> members;
  std::vector<std::string> paths;
  for (const Json& path : body.value("members", Json::array())) {
    members.push_back(requestedSource(live, path.is_string() ? path.get<std::string>() : ""));
    paths.push_back(members.back().path);
  }
  patchRule(project, body["path"], patch);
  // An asset's own value would outrank the rule that the user has just set for it.
  for (const Source& member : members) {
    const Json own = readOwnSettings(project, member);
    Json without = own;
    without.merge_patch(undoingOf(patch));
    const auto differs = [&](const auto& item) { return without.value(item.key(), Json()) != item.value(); };
    if (std::any_of(own.items().begin(), own.items().end(), differs)) patchSettings(project, member, undoingOf(patch));
  }
  live.engine().refresh({project.root / kConfigName});
  return outcomeOfEdit(live, paths);
}

// A request's body is limited, so a file comes in pieces. It is written once it is whole, and never over another.
class Uploads {
 public:
  Reply take(LiveProject& live, const Request& request) {
    const Project project = live.project();
    const std::string path = checkedPath(project, request.parameter("path"));
    const Path file = project.source.text() + path;
    // A dropped folder may bring its sidecars and Unity's .meta files, which go where their source could.
    const std::string& name = file.text();
    const size_t suffix = name.ends_with(kSidecarSuffix)          ? kSidecarSuffix.size()
                          : name.ends_with(kEngineSettingsSuffix) ? kEngineSettingsSuffix.size()
                                                                  : 0;
    if (!isSourcePlace(project, name.substr(0, name.size() - suffix)))
      throw Error("serve.request", "is no place for a source").in(path.substr(1));
    const auto exists = [&] {
      return Error("serve.exists", "is there already, and stays as it is").in(path.substr(1));
    };
    if (isTaken(file)) throw exists();
    const std::lock_guard lock(mutex_);
    if (request.parameter("offset") == "0") std::tie(path_, bytes_) = std::pair(path, std::string());
    if (path != path_ || request.parameter("offset") != std::to_string(bytes_.size()) || bytes_.size() > kLargestUpload)
      throw Error("serve.request", "is over 512 MiB, or has crossed another file on its way").in(path.substr(1));
    bytes_ += request.body;
    if (!request.query.contains("last")) return jsonReply({{"ok", true}});
    if (!createFile(file, asBytes(std::exchange(bytes_, {})))) throw exists();
    return jsonReply({{"ok", true}});
  }

 private:
  std::mutex mutex_;
  std::string path_;
  std::string bytes_;
};

}  // namespace

void addProjectRoutes(Routes& routes, LiveProject& live) {
  routes["GET /.smelt/weights"] = [&](const Request&) { return jsonReply(weightsOf(live)); };
  routes["GET /.smelt/held-back"] = [&](const Request&) { return jsonReply(heldBackOf(live)); };
  routes["POST /.smelt/rule"] = [&](const Request& request) { return applyRule(live, bodyOf(request)); };
  routes["POST /.smelt/include"] = [&](const Request& request) {
    const Project project = live.project();
    const std::string path = checkedPath(project, bodyOf(request)["path"]);
    includeSource(project, path);
    live.engine().refresh({project.root / kConfigName});
    return outcomeOfEdit(live, {&path, 1});
  };
  routes["POST /.smelt/upload"] = [&live, uploads = std::make_shared<Uploads>()](const Request& request) {
    return uploads->take(live, request);
  };
}

}  // namespace smelt::server
