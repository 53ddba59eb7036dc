#pragma once

#include "server/routes.h"

namespace smelt {

/// What a coding assistant may do to one project. Each tool goes through the server's routes, and so stays within the
/// project as they do.
class McpTools {
 public:
  /// Starts to build the project on threads of its own. Throws if it cannot be opened.
  static std::shared_ptr<McpTools> start(const Path& folder, const BuildOptions& options);
  McpTools(const Project& project, const BuildOptions& options, Report& report);

  /// As `tools/list` gives them.
  static Json describeAll();
  /// The result of `tools/call`, which tells of a failure too. Null if there is no such tool.
  Json call(const std::string& name, const Json& arguments);

 private:
  struct Arguments;
  struct Tool;
  static const std::vector<Tool>& all();

  Json listAssets(const Arguments& arguments);
  Json getAsset(const Arguments& arguments);
  Json getFindings(const Arguments& arguments);
  Json setSettings(const Arguments& arguments);
  Json reimport(const Arguments& arguments);
  Json probeSource(const Arguments& arguments);
  Json thumbnail(const Arguments& arguments);
  Json filmstrip(const Arguments& arguments);

  /// The content of a route's reply. Throws if it refuses.
  std::string ask(const std::string& route, const std::string& path, const std::string& body = {});
  /// The path as the manifest has it, once that asset is up to date.
  std::string settledPath(const std::string& path);
  Json messagesBelow(const std::string& path);

  server::EventHub events_;
  server::EventSource eventSource_{events_};
  server::LiveProject live_;
  server::Routes routes_;
};

}  // namespace smelt
