#include <algorithm>

#include <fmt/core.h>

#include "core/json.h"
#include "core/text.h"
#include "editing/editable_parts.h"
#include "editing/sidecar_edits.h"
#include "server/routes.h"
#include "server/shipped_files.h"

namespace smelt::server {
namespace {

using namespace std::chrono_literals;

constexpr std::array<std::string_view, 7> kReimportTypes{"texture", "model",       "atlas", "audio",
                                                         "font",    "environment", "script"};
// An asset that is listed already and is still being baked after this time will be announced by an event.
constexpr auto kPatienceForManifest = 1s;

std::vector<Source> sourcesMatching(LiveProject& live, const std::string& path, bool recursive) {
  live.catchUp();
  if (std::optional<Source> source = live.sourceAt(path)) return {std::move(*source)};
  return recursive ? live.sourcesAt(path == "/" ? path : path + '/') : std::vector<Source>();
}

// Only the build can tell whether an Unreal package is a model.
std::string typeOf(LiveProject& live, const Source& source) {
  const std::optional<Listing> listing = live.listingAt(source.path);
  return listing && listing->type == "model" ? listing->type : std::string(source.importer->type);
}

Reply reimport(LiveProject& live, EventSource& eventSource, const Request& request) {
  const Json body = bodyOf(request);
  const Project project = live.project();
  const std::vector<Source> sources =
      sourcesMatching(live, checkedPath(project, body["path"]), body.value("recursive", Json()) == true);
  Json answer{{"ok", false}, {"converted", 0}, {"skipped", 0}, {"errors", Json::array()}};
  if (sources.empty()) {
    answer["error"] = "no asset matches " + body["path"].get<std::string>();
    return jsonReply(answer, 404);
  }
  if (const std::optional<Message> error = errorOfConfig(live)) return Reply::refusal(500, describe(*error));

  std::vector<Report> reports(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    if (typeOf(live, sources[i]) == "model")
      reports[i].attempt({}, [&] { refreshEditableParts(project, sources[i], reports[i]); });
  }
  live.catchUp();
  EntryChanges converted;
  for (size_t i = 0; i < sources.size(); ++i) {
    const Source& source = sources[i];
    if (!std::ranges::count(kReimportTypes, source.importer->type)) continue;
    live.engine().awaitAsset(source.path);
    const std::optional<Listing> listing = live.listingAt(source.path);
    std::optional<Message> error = live.errorOf(source.path);
    if (!error && listing && !reports[i].failed())
      reports[i].attempt({}, [&] { recordCacheBlock(project, source, parseJson(listing->text)); });
    if (!error && reports[i].failed())
      error = *std::ranges::find(reports[i].messages(), Severity::Error, &Message::severity);
    if (error) answer["errors"].push_back(fmt::format("{}: {}", source.path, error->text));
    if (!error && listing) converted[source.path] = {EntryChange::Kind::Affected, listing->type};
  }
  eventSource.published(converted);

  const bool ok = !converted.empty() || answer["errors"].empty();
  answer["ok"] = ok;
  answer["converted"] = converted.size();
  answer["skipped"] = sources.size() - converted.size() - answer["errors"].size();
  return jsonReply(answer, ok ? 200 : 500);
}

Reply writeMeta(LiveProject& live, const Request& request) {
  const Json body = bodyOf(request);
  const Source source = requestedSource(live, body["path"]);
  Json meta = body.value("meta", Json());
  if (!meta.is_object()) throw Error("serve.request", "\"meta\" must be an object");
  live.engine().awaitListed(kPatienceForManifest);
  const std::optional<Listing> own = live.listingAt(source.path);
  // The manifest still has the GUID of a sidecar that can no longer be read.
  if (own && live.errorOf(source.path)) meta.emplace("id", own->guid);
  if (const Json id = meta.value("id", Json()); id.is_string() && !(own && own->guid == id.get<std::string>())) {
    if (const std::string other = live.ownerOfEntry(source.path, id); !other.empty())
      throw Error("project.duplicate-guid", fmt::format("\"id\" is the GUID of {}", other)).in(source.name());
  }
  replaceSidecar(live.project(), source, meta);
  return jsonReply({{"ok", true}});
}

}  // namespace

void addApiRoutes(Routes& routes, LiveProject& live, EventSource& eventSource) {
  routes["POST /api/reimport"] = [&](const Request& request) { return reimport(live, eventSource, request); };
  routes["GET /api/reimport-types"] = [](const Request&) { return jsonReply({{"types", kReimportTypes}}); };
  routes["GET /api/read-meta"] = [&](const Request& request) {
    return jsonReply(readMergedSidecar(live.project(), requestedSource(live, request.parameter("path"))));
  };
  routes["POST /api/write-meta"] = [&](const Request& request) { return writeMeta(live, request); };
  routes["GET /assets.manifest.json"] = [&](const Request&) {
    live.catchUp();
    live.engine().awaitListed(kPatienceForManifest);
    return manifestOf(live);
  };
  for (const char* route : {"GET /api/rescan-assets", "POST /api/rescan-assets"}) {
    routes[route] = [&](const Request&) {
      live.catchUp();
      live.engine().rescan();
      live.engine().awaitSettled();
      return manifestOf(live);
    };
  }
}

}  // namespace smelt::server
