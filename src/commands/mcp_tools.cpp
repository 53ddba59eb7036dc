#include "commands/mcp_tools.h"

#include <algorithm>
#include <future>
#include <thread>

#include <fmt/core.h>

#include "cache/http_client.h"
#include "commands/probe.h"
#include "core/encoding.h"
#include "core/json.h"
#include "core/report_json.h"
#include "core/text.h"
#include "io/load_model.h"
#include "platform/process.h"
#include "server/running_servers.h"

namespace smelt {

struct McpTools::Arguments {
  std::string path;
  std::string query;
  std::string type;
  int limit = 100;
  int offset = 0;
  PictureOptions pictures;
  Json settings;

  /// Those of the given names.
  Settings declare(std::span<const std::string_view> names) {
    Settings all{
        {.name = "path", .field = &path, .help = "From the source folder, as /props/crate.glb"},
        {.name = "query", .field = &query, .help = "Words that must all be in the path, or a GUID"},
        {.name = "type", .field = &type, .help = "Such as model, texture, atlas, audio, font or environment"},
        {.name = "limit", .field = &limit, .help = "The most to list", .min = 1, .max = 1000},
        {.name = "offset", .field = &offset, .help = "How many to skip", .min = 0},
        {.name = "clip", .field = &pictures.clip, .help = "Only this clip, by name or index"},
        {.name = "frames", .field = &pictures.frames, .help = "Frames in each row", .min = 1, .max = 16},
        {.name = "bones", .field = &pictures.bones, .help = "Draw the skeleton over the mesh"},
    };
    std::erase_if(all, [&](const Setting& setting) { return std::ranges::count(names, setting.name) == 0; });
    return all;
  }
};

struct McpTools::Tool {
  std::string_view name;
  std::string_view description;
  Json (McpTools::*run)(const Arguments&);
  std::vector<std::string_view> required;
  std::vector<std::string_view> optional = {};
  bool writes = false;

  std::vector<std::string_view> parameters() const {
    std::vector<std::string_view> names = required;
    names.insert(names.end(), optional.begin(), optional.end());
    return names;
  }
};

namespace {

Json textContent(const std::string& text) { return {{"type", "text"}, {"text", text}}; }

Json jsonContent(const Json& json) { return textContent(toText(json)); }

Json imageContent(ByteView bytes, std::string_view type) {
  return {{"type", "image"}, {"data", encodeBase64(bytes)}, {"mimeType", type}};
}

Json pageOf(const Json& items, const char* name, int offset, int limit) {
  const auto first = std::min<ptrdiff_t>(offset, std::ssize(items));
  const auto end = std::min<ptrdiff_t>(first + limit, std::ssize(items));
  return {{"total", items.size()}, {name, std::vector<Json>(items.begin() + first, items.begin() + end)}};
}

bool holdsEveryWord(const std::string& text, const std::string& words) {
  for (size_t at = 0; at < words.size();) {
    const size_t end = std::min(words.find(' ', at), words.size());
    if (text.find(std::string_view(words).substr(at, end - at)) == text.npos) return false;
    at = end + 1;
  }
  return true;
}

// A game hears only of what its own server does. Returns how many servers have answered.
int reimportInServers(const Project& project, const std::string& body) {
  int told = 0;
  for (const int port : server::portsOfServers(project)) {
    HttpClient::Request request{fmt::format("http://127.0.0.1:{}/api/reimport", port),
                                asBytes(body),
                                {"Content-Type: application/json"},
                                AwsCredentials(),
                                server::kMaxBodyBytes,
                                std::chrono::seconds(120),
                                "POST"};
    if (const std::string token = environmentVariable("SMELT_TOKEN"); !token.empty())
      request.headers.push_back("Authorization: Bearer " + token);
    told += HttpClient().send(request).status == 200 ? 1 : 0;
  }
  return told;
}

}  // namespace

const std::vector<McpTools::Tool>& McpTools::all() {
  static const std::vector<Tool> kTools{
      {"list_assets",
       "List or search the project's assets.",
       &McpTools::listAssets,
       {},
       {"query", "type", "limit", "offset"}},
      {"get_asset",
       "An asset's manifest entry, its messages, and each setting that it takes, with its meaning, default and own "
       "value.",
       &McpTools::getAsset,
       {"path"}},
      {"get_findings",
       "Errors, warnings and notes, the worst first: of the project, of a folder, or of one asset, with the doctor's "
       "for a model.",
       &McpTools::getFindings,
       {},
       {"path", "limit", "offset"}},
      {"set_settings",
       "Change an asset's settings in its sidecar, and bake it again. Invalid settings change nothing.",
       &McpTools::setSettings,
       {"path", "settings"},
       {},
       true},
      {"reimport",
       "Import an asset or a folder again, and refresh any game that is running on it. Writes a model's editable parts "
       "beside it.",
       &McpTools::reimport,
       {"path"},
       {},
       true},
      {"probe",
       "What a source holds: a model's size, meshes, materials, bones and clips, or the figures of an image, a sound "
       "or a font.",
       &McpTools::probeSource,
       {"path"}},
      {"thumbnail", "A picture of a model, a texture, an atlas or a sky.", &McpTools::thumbnail, {"path"}},
      {"filmstrip",
       "A picture of a model's clips, with a row of frames for each.",
       &McpTools::filmstrip,
       {"path"},
       {"clip", "frames", "bones"}},
  };
  return kTools;
}

McpTools::McpTools(const Project& project, const BuildOptions& options, Report& report)
    : live_(project, options, EngineOptions::Purpose::Serve, {.settled = [](const Report&) {}}, report) {
  server::addApiRoutes(routes_, live_, eventSource_);
  server::addInspectorRoutes(routes_, live_);
}

std::shared_ptr<McpTools> McpTools::start(const Path& folder, const BuildOptions& options) {
  Report repeated;
  auto tools = std::make_shared<McpTools>(openProject(folder, options.project, repeated), options, repeated);
  const auto started = std::make_shared<std::promise<void>>();
  std::thread([tools, started] {
    try {
      tools->live_.run([&] { started->set_value(); });
    } catch (...) {
      started->set_exception(std::current_exception());
    }
  }).detach();
  started->get_future().get();
  return tools;
}

Json McpTools::describeAll() {
  Json list = Json::array();
  for (const Tool& tool : all()) {
    Arguments defaults;
    Json schema = schemaOf(defaults.declare(tool.parameters()));
    if (std::ranges::count(tool.required, "settings") > 0) {
      schema["properties"]["settings"] = {
          {"type", "object"},
          {"description", R"(Merged into the sidecar, as {"texture": {"maxSize": 512}}; null takes a key away)"}};
    }
    schema["required"] = tool.required;
    list.push_back({{"name", tool.name},
                    {"description", tool.description},
                    {"inputSchema", std::move(schema)},
                    {"annotations", {{"readOnlyHint", !tool.writes}, {"openWorldHint", false}}}});
  }
  return list;
}

Json McpTools::call(const std::string& name, const Json& arguments) {
  const auto tool = std::ranges::find(all(), name, &Tool::name);
  if (tool == all().end()) return {};
  Json content;
  Report report;
  const bool succeeded = report.attempt({}, [&] {
    Arguments given;
    for (const std::string_view wanted : tool->required) {
      if (!arguments.contains(wanted)) throw Error("usage.invalid", fmt::format("{} needs \"{}\"", name, wanted));
    }
    for (const Setting& setting : given.declare(tool->parameters())) {
      if (arguments.contains(setting.name)) applySetting(setting, arguments[std::string(setting.name)], setting.name);
    }
    if (arguments.contains("settings")) given.settings = arguments["settings"];
    content = (this->*tool->run)(given);
  });
  return {{"content", Json::array({succeeded ? content : textContent(describe(report.messages().back()))})},
          {"isError", !succeeded}};
}

std::string McpTools::ask(const std::string& route, const std::string& path, const std::string& body) {
  const server::Reply reply = routes_.at(route)({.path = route, .query = {{"path", path}}, .body = body});
  std::string content(reply.size, '\0');
  reply.read(0, content);
  if (reply.status < 400) return content;
  const Json refusal = parseJson(content);
  throw Error(refusal.value("code", "serve.request"), refusal.value("error", toText(refusal.value("errors", Json()))),
              refusal.value("advice", ""));
}

std::string McpTools::settledPath(const std::string& path) {
  std::string checked = server::requestedSource(live_, path).path;
  live_.engine().awaitAsset(checked);
  return checked;
}

Json McpTools::messagesBelow(const std::string& path) {
  live_.catchUp();
  live_.engine().awaitSettled();
  std::vector<Message> messages = live_.engine().messages();
  std::ranges::stable_sort(messages, std::greater(), &Message::severity);
  Json list = Json::array();
  for (const Message& message : messages) {
    const std::string about = server::assetPathOf(message);
    if (path == "/" || about == path || about.starts_with(path + '/')) list.push_back(server::toJson(message));
  }
  return list;
}

Json McpTools::listAssets(const Arguments& arguments) {
  live_.catchUp();
  live_.engine().awaitListed({});
  const std::string query = foldCase(arguments.query);
  Json found = Json::array();
  for (const Source& source : live_.sourcesAt("/")) {
    const server::Listing listing =
        live_.listingAt(source.path).value_or(server::Listing{.type = std::string(source.importer->type)});
    if (!holdsEveryWord(foldCase(source.path), query) && listing.guid != query) continue;
    if (!arguments.type.empty() && listing.type != arguments.type) continue;
    found.push_back({{"path", source.path}, {"type", listing.type}, {"guid", listing.guid}});
    if (const std::optional<Message> error = live_.errorOf(source.path)) found.back()["error"] = error->text;
  }
  return jsonContent(pageOf(found, "assets", arguments.offset, arguments.limit));
}

Json McpTools::getAsset(const Arguments& arguments) {
  const std::string path = settledPath(arguments.path);
  const std::optional<server::Listing> listing = live_.listingAt(path);
  return jsonContent({{"entry", listing ? parseJson(listing->text) : Json()},
                      {"messages", messagesBelow(path)},
                      {"settings", parseJson(ask("GET /.smelt/settings", path))}});
}

Json McpTools::getFindings(const Arguments& arguments) {
  const std::string path = arguments.path.empty() ? "/" : server::checkedPath(live_.project(), arguments.path);
  Json findings = messagesBelow(path);
  if (live_.listingAt(path)) {
    for (Json& finding : parseJson(ask("GET /.smelt/findings", path))) findings.push_back(std::move(finding));
  }
  return jsonContent(pageOf(findings, "findings", arguments.offset, arguments.limit));
}

Json McpTools::setSettings(const Arguments& arguments) {
  const std::string path = settledPath(arguments.path);
  Json answer = parseJson(ask("POST /.smelt/settings", path, toText({{"path", path}, {"patch", arguments.settings}})));
  answer["messages"] = messagesBelow(path);
  if (const std::optional<server::Listing> listing = live_.listingAt(path)) answer["entry"] = parseJson(listing->text);
  return jsonContent(answer);
}

Json McpTools::reimport(const Arguments& arguments) {
  const std::string body = toText({{"path", arguments.path}, {"recursive", true}});
  Json answer = parseJson(ask("POST /api/reimport", {}, body));
  answer["serversRefreshed"] = reimportInServers(live_.project(), body);
  return jsonContent(answer);
}

Json McpTools::probeSource(const Arguments& arguments) {
  const Source source = server::requestedSource(live_, arguments.path);
  Report report;
  probe({.input = source.file, .root = live_.project().root}, report);
  if (report.failed()) {
    const Message& error = *std::ranges::find(report.messages(), Severity::Error, &Message::severity);
    throw Error(error.code, error.text, error.advice).in(source.name());
  }
  report.set("file", source.path);
  return textContent(renderJson(report));
}

Json McpTools::thumbnail(const Arguments& arguments) {
  return imageContent(asBytes(ask("GET /.smelt/thumbnail", settledPath(arguments.path))), "image/webp");
}

Json McpTools::filmstrip(const Arguments& arguments) {
  const Source source = server::requestedSource(live_, arguments.path);
  Files files(live_.project().root);
  Report ignored;
  const Bytes png = inFile(source.name(), [&] {
    return filmstripOf(loadModel(source.file, files, ignored), arguments.pictures, files, ignored);
  });
  return imageContent(png, "image/png");
}

}  // namespace smelt
