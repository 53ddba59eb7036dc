// Node has the sockets. Threads of smelt's take its requests one at a time, and send it their replies piece by piece.
#include <thread>

#include "platform/node/host.h"
#include "server/http.h"

namespace smelt::server {
namespace {

using node::callHost;

void sendReply(const nlohmann::json& id, const Reply& reply, bool hasContent) {
  nlohmann::json headers = reply.headers;
  if (!reply.type.empty()) headers["Content-Type"] = reply.type;
  if (!reply.stream) headers["Content-Length"] = std::to_string(reply.size);
  const auto write = [&](std::string_view text) { return callHost("writeReply", {id}, asBytes(text)).value == true; };
  callHost("startReply", {id, reply.status, headers});
  bool isWhole = true;
  if (hasContent && reply.stream) {
    for (std::optional<std::string> text; (text = reply.stream()) && write(*text);) {
    }
  }
  std::string piece;
  for (size_t at = 0; hasContent && isWhole && at < reply.size; at += piece.size()) {
    piece.resize(std::min(reply.size - at, kPieceBytes));
    isWhole = reply.read(at, piece) && write(piece);
  }
  callHost("endReply", {id, isWhole});
}

}  // namespace

// A thread takes a worker of Node's, which is slow to start, so they are added only as the others get busy.
class HttpServer::Listener {
 public:
  [[noreturn]] void answerRequests(const std::function<Reply(const Request&)>& handle) {
    for (;;) {
      const auto [taken, body, failure] = callHost("takeRequest");
      if (--idle_ == 0 && threads_ < kMaxConnections) {
        ++threads_;
        ++idle_;
        std::thread([this, handle] { answerRequests(handle); }).detach();
      }
      const Request request{taken["method"], taken["path"], taken["query"], taken["headers"],
                            std::string(asText(body))};
      const nlohmann::json& fault = taken["fault"];
      sendReply(taken["id"], fault.is_null() ? withConditions(request, handle(request)) : refusalOfBody(fault),
                request.method != "HEAD");
      ++idle_;
    }
  }

 private:
  std::atomic<size_t> threads_ = 1;
  std::atomic<size_t> idle_ = 1;
};

HttpServer::HttpServer(const std::string& host, int port) : listener_(std::make_unique<Listener>()), port_(port) {
  const node::HostReply reply = callHost("listen", {host, port, kMaxBodyBytes});
  if (reply.failure) throw addressError(host, port, reply.failure);
  port_ = reply.value;
}

HttpServer::~HttpServer() = default;

void HttpServer::run(const std::function<Reply(const Request&)>& handle) { listener_->answerRequests(handle); }

}  // namespace smelt::server
