#include "server/access.h"

#include <algorithm>

#include <fmt/core.h>

#include <re2/re2.h>
#include "core/hash.h"
#include "core/text.h"
#include "platform/error.h"

namespace smelt::server {
namespace {

constexpr size_t kShortestToken = 8;

std::string_view withoutPort(std::string_view host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  return host.substr(0, host.find(':'));
}

// Comparing hashes keeps the time that it takes from telling how much was right.
bool isSame(std::string_view given, std::string_view secret) {
  return sha256(asBytes(given)) == sha256(asBytes(secret));
}

// Cookies do not tell ports apart, so two servers on one machine need two names.
std::string cookieFor(const Request& request, const std::string& token) {
  return fmt::format("smelt-{}={}", sha256(asBytes(request.header("host"))).hex(8), sha256Of({"cookie", token}).hex());
}

bool presents(const Request& request, const std::string& token) {
  if (isSame(request.header("authorization"), "Bearer " + token) || isSame(request.parameter("token"), token))
    return true;
  const std::string cookies = request.header("cookie");
  const std::string wanted = cookieFor(request, token);
  const size_t at = cookies.find(wanted.substr(0, wanted.find('=')));
  return at != cookies.npos && isSame(cookies.substr(at, wanted.size()), wanted);
}

bool comesFromAnotherSite(const Request& request) {
  if (request.headers.contains("origin")) {
    const std::string origin = toLower(request.header("origin"));
    const std::string host = toLower(request.header("host"));
    return origin != "http://" + host && origin != "https://" + host;
  }
  // An image or a script is fetched without an Origin. A link from elsewhere may open the inspector, and nothing else.
  const std::string site = request.header("sec-fetch-site");
  const bool opensInspector = request.path == "/" && request.header("sec-fetch-dest") == "document";
  return (site == "cross-site" || site == "same-site") && !opensInspector;
}

}  // namespace

bool isLoopback(std::string_view host) {
  const std::string name = toLower(host);
  static const RE2 kIpv4(R"(127(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3})");
  return RE2::FullMatch(name, kIpv4) || name == "localhost" || name.ends_with(".localhost") || name == "::1";
}

void Access::check(const std::string& host) const {
  if (!token && !isLoopback(host)) {
    throw Error("usage.token", fmt::format("other machines can reach \"{}\", so it needs a token", host),
                "Pass --token or set SMELT_TOKEN, as from `openssl rand -hex 16`.");
  }
  if (token && token->size() < kShortestToken)
    throw Error("usage.token", fmt::format("the token must have at least {} characters", kShortestToken));
  for (const std::string& origin : origins) {
    const size_t scheme = origin.find("://");
    if (scheme != origin.npos && origin.find_first_of("/*", scheme + 3) == origin.npos) continue;
    throw Error("usage.origin", fmt::format("\"{}\" is not an origin", origin),
                "Write it as http://localhost:5173, with no path.");
  }
}

Reply Access::guard(const Request& request, const std::function<Reply()>& route) const {
  const std::string origin = request.header("origin");
  const bool invited = std::ranges::count(origins, toLower(origin), toLower) > 0;
  Reply reply;
  if (!token && !isLoopback(withoutPort(request.header("host")))) {
    // A site can point its own name at this machine, but not make a browser send another Host.
    reply = Reply::refusal(403, "the Host must be localhost or a loopback address");
  } else if (!invited && comesFromAnotherSite(request)) {
    reply = Reply::refusal(403, "another site may not use this server, unless --allow-origin names it");
  } else if (invited && request.method == "OPTIONS") {
    reply = {.status = 204, .headers = {{"Access-Control-Allow-Headers", "Authorization, Content-Type"}}};
  } else if (token && !presents(request, *token)) {
    reply = Reply::refusal(401, "this server needs its token: add ?token=... to the address");
    reply.headers["WWW-Authenticate"] = "Bearer";
  } else {
    reply = route();
    if (token && request.query.contains("token"))
      reply.headers["Set-Cookie"] = cookieFor(request, *token) + "; Path=/; HttpOnly; SameSite=Strict";
  }
  if (invited) reply.headers["Access-Control-Allow-Origin"] = origin;
  // Defaults. The sandbox keeps an asset that is itself a page or an SVG from running scripts here.
  reply.headers.insert({{"Cache-Control", "no-cache"},
                        {"Content-Security-Policy", "sandbox; frame-ancestors 'none'"},
                        {"Cross-Origin-Resource-Policy", "same-origin"},
                        {"Referrer-Policy", "same-origin"},
                        {"Vary", "Origin"},
                        {"X-Content-Type-Options", "nosniff"}});
  return reply;
}

}  // namespace smelt::server
