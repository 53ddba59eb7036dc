#include "server/serve.h"

#include <thread>

#include <fmt/core.h>

#include "server/pages.h"
#include "server/routes.h"
#include "server/running_servers.h"
#include "server/shipped_files.h"

namespace smelt::server {
namespace {

// The transcoders run in workers that are made from blobs, and their bindings evaluate text.
constexpr std::string_view kInspectorPolicy =
    "default-src 'self' blob: data:; script-src 'self' 'unsafe-eval' blob:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

Reply replyWith(const Page& page) {
  Reply reply = Reply::viewing(mediaTypeOf(page.name), page.content);
  reply.headers = {{"ETag", '"' + sha256(asBytes(page.content)).hex(16) + '"'},
                   {"Content-Security-Policy", std::string(kInspectorPolicy)}};
  return reply;
}

struct Server {
  Server(const Project& project, ServeOptions given, const BuildListener& built, Report& report)
      : options(std::move(given)),
        http(options.host, options.port),
        live(project, withEvents(options.build), EngineOptions::Purpose::Serve, listenerFor(built), report) {
    addApiRoutes(routes, live, eventSource);
    addInspectorRoutes(routes, live);
    routes["GET /api/events"] = [this](const Request&) { return events.open(); };
  }

  BuildOptions withEvents(BuildOptions build) {
    build.progress = [this](size_t done, size_t total, std::string_view label) {
      eventSource.progress(done, total, label);
      if (options.build.progress) options.build.progress(done, total, label);
    };
    return build;
  }

  LiveProject::Listener listenerFor(const BuildListener& built) {
    return {[this](const EntryChanges& changes) { eventSource.published(changes); },
            [this, built](const Report& report) {
              // Again each time, since the cache may have been deleted.
              if (options.host == "127.0.0.1" || options.host == "localhost" || options.host == "0.0.0.0")
                ignoringErrors([&] { announcePort(live.project(), http.port()); });
              eventSource.settled(report);
              built(report);
            }};
  }

  Reply route(const Request& request) {
    const std::string method = request.method == "HEAD" ? "GET" : request.method;
    if (const auto found = routes.find(method + ' ' + request.path); found != routes.end())
      return found->second(request);
    if (method != "GET" || routes.contains("POST " + request.path))
      return Reply::refusal(405, fmt::format("{} is not a route", request.method + ' ' + request.path));
    // A project's own transcoder outranks the built-in one, as it would in a build.
    const std::optional<Page> page = pageAt(request.path);
    if (page && !hasShipped(live, request.path)) return replyWith(*page);
    return shippedFile(live, request).value_or(Reply::refusal(404, "nothing ships at " + request.path));
  }

  Reply answer(const Request& request) {
    return options.access.guard(request, [&] {
      Reply reply;
      Report report;
      return report.attempt({}, [&] { reply = route(request); }) ? reply : refusalOf(report.messages()[0]);
    });
  }

  std::string url() const {
    const std::string& host = options.host;
    const std::string name = host == "0.0.0.0" || host == "::" ? "localhost" : host;
    return fmt::format("http://{}:{}/", name.find(':') == name.npos ? name : '[' + name + ']', http.port());
  }

  const ServeOptions options;
  HttpServer http;
  EventHub events;
  EventSource eventSource{events};
  LiveProject live;
  Routes routes;
};

// What the entries reach is found by looking at all assets, so here each save is followed by a whole build.
[[noreturn]] void watchEntries(const Path& folder, const BuildOptions& options, const BuildListener& built) {
  Report report;
  const auto build = [&](const Save& save) {
    if (save.paths.empty() && !save.lostEvents && !save.rootWasReplaced) return;
    report.attempt({}, [&] { buildProject(folder, options, report); });
    built(std::exchange(report, {}));
  };
  Report repeated;
  Watcher watcher(openProject(folder, options.project, repeated), options.project, build, report);
  build({.lostEvents = true});
  watcher.run();
}

}  // namespace

void serve(const Path& folder, ServeOptions options, const BuildListener& listening, const BuildListener& built) {
  options.access.check(options.host);
  Report repeated;
  const Project project = openProject(folder, options.build.project, repeated);
  Report opening;
  // The threads share it, since they outlive this call if the first build throws.
  const auto server = std::make_shared<Server>(project, std::move(options), built, opening);
  std::thread([server] { server->http.run([&](const Request& request) { return server->answer(request); }); }).detach();
  opening.set("url", server->url());
  listening(opening);
  server->live.run();
}

void watch(const Path& folder, const BuildOptions& options, const BuildListener& built) {
  Report repeated;
  if (!options.entries.empty() || !openProject(folder, options.project, repeated).entries.empty())
    watchEntries(folder, options, built);
  Report opening;
  const auto settled = [&](const Report& report) {
    Report all = report;
    all.addMessages(std::exchange(opening, {}));
    built(all);
  };
  LiveProject(openProject(folder, options.project, repeated), options, EngineOptions::Purpose::Watch,
              {.settled = settled}, opening)
      .run();
}

}  // namespace smelt::server
