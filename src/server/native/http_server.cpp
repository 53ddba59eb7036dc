#include "server/http.h"

#include <httplib.h>

#include "core/text.h"
#include "platform/error.h"

namespace smelt::server {
namespace {

#ifdef _WIN32
// There, SO_REUSEADDR would let two servers have one port.
constexpr int kPortOption = SO_EXCLUSIVEADDRUSE;
int lastSocketFailure() {
  return WSAGetLastError() == WSAEADDRNOTAVAIL || WSAGetLastError() == WSAHOST_NOT_FOUND ? EADDRNOTAVAIL : EADDRINUSE;
}
#else
constexpr int kPortOption = SO_REUSEADDR;
int lastSocketFailure() { return errno; }
#endif

Request toRequest(const httplib::Request& raw) {
  Request request{raw.method, raw.path, {raw.params.begin(), raw.params.end()}};
  for (const auto& [name, value] : raw.headers) request.headers.emplace(toLower(name), value);
  return request;
}

// The library's own limit misses chunked and compressed bodies.
std::optional<Reply> readBody(const httplib::Request& raw, const httplib::ContentReader& reader, std::string& body) {
  if (raw.is_multipart_form_data()) return refusalOfBody(BodyFault::Form);
  if (!raw.has_header("Content-Length") && !raw.has_header("Transfer-Encoding")) return std::nullopt;
  const bool whole =
      reader([&](const char* data, size_t size) { return body.append(data, size).size() <= kMaxBodyBytes; });
  if (whole) return std::nullopt;
  if (body.size() > kMaxBodyBytes || raw.get_header_value<uint64_t>("Content-Length") > kMaxBodyBytes)
    return refusalOfBody(BodyFault::TooLarge);
  return refusalOfBody(BodyFault::Incomplete);
}

void sendReply(const Reply& reply, const httplib::Request& constant, httplib::Response& response) {
  auto& raw = const_cast<httplib::Request&>(constant);
  // It would compress text with Brotli at its slowest, which takes seconds for a large manifest.
  raw.headers.erase("Accept-Encoding");
  // The reply is the range already.
  raw.ranges.clear();

  response.status = reply.status;
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (reply.stream) {
    response.set_chunked_content_provider(reply.type, [next = reply.stream](size_t, httplib::DataSink& sink) {
      const std::optional<std::string> text = next();
      return text && sink.is_writable() && (text->empty() || sink.write(text->data(), text->size()));
    });
  } else if (reply.size > 0) {
    response.set_content_provider(reply.size, reply.type,
                                  [read = reply.read](size_t offset, size_t length, httplib::DataSink& sink) {
                                    std::string piece(std::min(length, kPieceBytes), 0);
                                    return read(offset, piece) && sink.write(piece.data(), piece.size());
                                  });
  } else if (!reply.type.empty()) {
    response.set_content("", reply.type);
  }
}

}  // namespace

class HttpServer::Listener : public httplib::Server {
 public:
  // The library is built with a backlog of 5, past which a client waits a second to try again.
  void widenBacklog() { ::listen(svr_sock_, SOMAXCONN); }
};

HttpServer::HttpServer(const std::string& host, int port) : listener_(std::make_unique<Listener>()), port_(port) {
  // Its default lets a second server share the port, unnoticed.
  listener_->set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, kPortOption, reinterpret_cast<const char*>(&yes), sizeof(yes));
  });
  listener_->set_tcp_nodelay(true);
  errno = 0;
  port_ = port == 0 ? listener_->bind_to_any_port(host) : listener_->bind_to_port(host, port) ? port : -1;
  if (port_ < 0) throw addressError(host, port, lastSocketFailure());
  listener_->widenBacklog();
}

HttpServer::~HttpServer() = default;

void HttpServer::run(const std::function<Reply(const Request&)>& handle) {
  using Routing = httplib::Server::HandlerResponse;
  listener_->new_task_queue = [] { return new httplib::ThreadPool(kMaxConnections); };
  // With one request to a connection, a body that was left unread can never be taken for the next request.
  listener_->set_keep_alive_max_count(1);
  listener_->set_payload_max_length(kMaxBodyBytes);
  listener_->set_write_timeout(60);
  listener_->set_pre_routing_handler([&](const httplib::Request& raw, httplib::Response& response) {
    if (raw.method == "POST") return Routing::Unhandled;
    const Request request = toRequest(raw);
    sendReply(withConditions(request, handle(request)), raw, response);
    return Routing::Handled;
  });
  listener_->Post(R"([\s\S]*)",
                  [&](const httplib::Request& raw, httplib::Response& response, const httplib::ContentReader& reader) {
                    Request request = toRequest(raw);
                    const std::optional<Reply> refusal = readBody(raw, reader, request.body);
                    sendReply(refusal ? *refusal : handle(request), raw, response);
                  });
  listener_->listen_after_bind();
}

}  // namespace smelt::server
