#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include "platform/error.h"

/// HTTP as the routes see it. native/ speaks it through sockets, and node/ through Node.
namespace smelt::server {

constexpr size_t kMaxBodyBytes = size_t{4} << 20;
/// Each connection holds a thread, and further ones wait their turn.
constexpr size_t kMaxConnections = 256;

/// Content is sent in pieces of this size.
constexpr size_t kPieceBytes = size_t{256} << 10;

struct Request {
  using Values = std::map<std::string, std::string, std::less<>>;

  std::string method;
  std::string path;  // decoded
  Values query;
  Values headers;  // by their names in lower case
  std::string body;

  /// Both are empty if there is none.
  std::string header(std::string_view name) const { return valueIn(headers, name); }
  std::string parameter(std::string_view name) const { return valueIn(query, name); }

 private:
  static std::string valueIn(const Values& values, std::string_view name) {
    const auto found = values.find(name);
    return found == values.end() ? "" : found->second;
  }
};

struct Reply {
  int status = 200;
  std::string type;
  std::map<std::string, std::string> headers = {};

  /// The content is either of a known size, and read in pieces,
  size_t size = 0;
  std::function<bool(size_t offset, std::span<char> piece)> read = {};
  /// or comes from a function that waits for more, which may be nothing yet, and ends it by returning no value.
  std::function<std::optional<std::string>()> stream = {};

  static Reply of(int status, std::string type, std::string content);
  /// `owner` keeps the content alive, if it is not static.
  static Reply viewing(std::string type, std::string_view content, std::shared_ptr<const void> owner = nullptr);
  /// `{ "ok": false, "error": text }`.
  static Reply refusal(int status, const std::string& text);
};

/// The media type for a file's name.
std::string mediaTypeOf(std::string_view name);

/// Turns a reply that has an ETag into a 304, or into the single range that the request asks for.
Reply withConditions(const Request& request, Reply reply);

enum class BodyFault : uint8_t { Form, Incomplete, TooLarge };
Reply refusalOfBody(BodyFault fault);

/// For an errno value.
Error addressError(const std::string& host, int port, int number);

class HttpServer {
 public:
  /// Port 0 takes a free one. Throws "serve.address" if it cannot be had.
  HttpServer(const std::string& host, int port);
  ~HttpServer();

  int port() const { return port_; }

  /// Calls `handle` from many threads, for as long as the process lasts.
  void run(const std::function<Reply(const Request&)>& handle);

 private:
  class Listener;

  std::unique_ptr<Listener> listener_;
  int port_;
};

}  // namespace smelt::server
