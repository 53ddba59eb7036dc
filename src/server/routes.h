#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/json_fwd.h"
#include "server/event_source.h"
#include "server/http.h"
#include "server/live_project.h"

namespace smelt::server {

/// By method and path, as in "GET /api/read-meta". A route refuses a request by throwing an Error.
using Routes = std::map<std::string, std::function<Reply(const Request&)>, std::less<>>;

/// /api/..., which is public.
void addApiRoutes(Routes& routes, LiveProject& live, EventSource& eventSource);
/// /.smelt/..., which only the inspector of the same release may rely on.
void addInspectorRoutes(Routes& routes, LiveProject& live);

/// Those of them that concern the project as a whole.
void addProjectRoutes(Routes& routes, LiveProject& live);

/// Waits for those assets, and answers with `baked`, and otherwise with the `reason` why one has no new result.
Reply outcomeOfEdit(LiveProject& live, std::span<const std::string> paths);
/// The error that keeps smelt.json from being used, if there is one.
std::optional<Message> errorOfConfig(LiveProject& live);

Reply jsonReply(const Json& json, int status = 200);
/// With the status that its code calls for.
Reply refusalOf(const Message& error);

/// The body, which must be an object with a `path`.
Json bodyOf(const Request& request);

/// The path as a scan has it: in NFC, with one leading slash. Throws if it is empty or leads out of the project.
std::string checkedPath(const Project& project, const std::string& path);
/// The source at a path that a client gave. Throws likewise, or if there is none.
Source requestedSource(LiveProject& live, const std::string& path);

}  // namespace smelt::server
