// The protocol's stdio transport: one JSON-RPC 2.0 message on each line.
#include "commands/mcp.h"

#include <algorithm>

#include "commands/mcp_tools.h"
#include "core/json.h"
#include "core/text.h"
#include "core/version.h"
#include "platform/console.h"
#include "platform/interrupts.h"

namespace smelt {
namespace {

// The newest first. Tools have been the same in all of them.
constexpr std::array<std::string_view, 4> kProtocolVersions{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kUnknownMethod = -32601;
constexpr int kInvalidParams = -32602;

Json rpcError(int code, const std::string& text) { return {{"error", {{"code", code}, {"message", text}}}}; }

Json greetingFor(const Json& asked) {
  const bool isKnown = asked.is_string() && std::ranges::count(kProtocolVersions, asked.get<std::string>()) > 0;
  return {{"protocolVersion", isKnown ? asked : Json(kProtocolVersions[0])},
          {"capabilities", {{"tools", Json::object()}}},
          {"serverInfo", {{"name", "smelt"}, {"version", version()}}},
          {"instructions",
           "These tools show and set up the assets of one game project. A path starts from its source folder."}};
}

Json outcomeOfCall(McpTools& tools, const std::string& method, const Json& params) {
  if (method == "initialize") return {{"result", greetingFor(params.value("protocolVersion", Json()))}};
  if (method == "ping") return {{"result", Json::object()}};
  if (method == "tools/list") return {{"result", {{"tools", McpTools::describeAll()}}}};
  if (method != "tools/call") return rpcError(kUnknownMethod, "there is no method " + method);
  const Json name = params.value("name", Json());
  Json result = name.is_string() ? tools.call(name, params.value("arguments", Json::object())) : Json();
  return result.is_null() ? rpcError(kInvalidParams, "there is no tool " + toText(name))
                          : Json{{"result", std::move(result)}};
}

// Null for a notification or a response, which get no answer.
Json answerTo(McpTools& tools, std::string_view line) {
  Json message;
  const bool isParsed = line.size() <= server::kMaxBodyBytes && ignoringErrors([&] { message = parseJson(line); });
  if (message.is_object() && (!message.contains("id") || message.contains("result") || message.contains("error")))
    return {};
  const bool isValid =
      message.is_object() && message["method"].is_string() && message.value("params", Json::object()).is_object();
  Json answer = isValid    ? outcomeOfCall(tools, message["method"], message.value("params", Json::object()))
                : isParsed ? rpcError(kInvalidRequest, "this is no request")
                           : rpcError(kParseError, "the line is not JSON, or is too long");
  answer.update({{"jsonrpc", "2.0"}, {"id", message.is_object() ? message["id"] : Json()}});
  return answer;
}

}  // namespace

void serveMcp(const Path& folder, const BuildOptions& options) {
  const std::shared_ptr<McpTools> tools = McpTools::start(folder, options);
  std::string line;
  for (std::string more; !(more = readInput()).empty();) {
    for (const char c : more) {
      if (c != '\n' && line.size() <= server::kMaxBodyBytes) line += c;
      if (c != '\n') continue;
      const Json answer = trimmed(line, " \r").empty() ? Json() : answerTo(*tools, line);
      line.clear();
      const InterruptDelay delay;
      if (!answer.is_null()) printOutput(toText(answer) + '\n');
    }
  }
}

}  // namespace smelt
