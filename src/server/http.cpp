#include "server/http.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <system_error>

#include <fmt/core.h>

namespace smelt::server {
namespace {

std::optional<uint64_t> offsetIn(std::string_view text) {
  uint64_t offset = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), offset);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(offset) : std::nullopt;
}

// Anything but a single range is answered with the whole content.
Reply withRange(std::string_view range, Reply reply) {
  constexpr std::string_view kUnit = "bytes=";
  const size_t dash = range.find('-');
  if (!range.starts_with(kUnit) || dash == range.npos) return reply;
  const std::optional<uint64_t> from = offsetIn(range.substr(kUnit.size(), dash - kUnit.size()));
  const std::optional<uint64_t> to = offsetIn(range.substr(dash + 1));
  const bool isSuffix = dash == kUnit.size();
  if (isSuffix ? !to : !from || (to ? *to < *from : dash + 1 < range.size())) return reply;
  const uint64_t size = reply.size;
  const uint64_t first = isSuffix ? size - std::min(*to, size) : *from;
  if (first >= size) return {.status = 416, .headers = {{"Content-Range", fmt::format("bytes */{}", size)}}};
  const uint64_t last = isSuffix ? size - 1 : std::min(to.value_or(size), size - 1);
  reply.status = 206;
  reply.headers["Content-Range"] = fmt::format("bytes {}-{}/{}", first, last, size);
  reply.size = last - first + 1;
  reply.read = [first, read = std::move(reply.read)](size_t offset, std::span<char> piece) {
    return read(first + offset, piece);
  };
  return reply;
}

}  // namespace

Reply withConditions(const Request& request, Reply reply) {
  const auto tag = reply.headers.find("ETag");
  if (tag == reply.headers.end()) return reply;
  if (request.header("if-none-match").find(tag->second) != std::string::npos)
    return {.status = 304, .headers = std::move(reply.headers)};
  const bool isOutdated = request.headers.contains("if-range") && request.header("if-range") != tag->second;
  return reply.status != 200 || isOutdated ? reply : withRange(request.header("range"), std::move(reply));
}

Reply refusalOfBody(BodyFault fault) {
  if (fault == BodyFault::Form) return Reply::refusal(415, "the body must be JSON");
  if (fault == BodyFault::Incomplete) return Reply::refusal(400, "the body is incomplete");
  return Reply::refusal(413, fmt::format("the body is over the limit of {} MiB", kMaxBodyBytes >> 20));
}

Error addressError(const std::string& host, int port, int number) {
  const bool blamesPort = number == EADDRINUSE || number == EACCES;
  const char* cause = number == EADDRINUSE ? "Address already in use"
                      : blamesPort         ? "Permission denied"
                                           : "Cannot assign requested address";
  return {"serve.address", fmt::format("cannot listen on {}, port {}: {}", host, port, cause),
          blamesPort ? "Choose another with --port; 0 takes a free one." : "--host takes an address of this machine."};
}

}  // namespace smelt::server
