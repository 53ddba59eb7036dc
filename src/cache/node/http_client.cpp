#include "cache/http_client.h"

#include "platform/node/host.h"

namespace smelt {

// Node keeps them.
class HttpClient::Connections {};

HttpClient::HttpClient() = default;

HttpClient::~HttpClient() = default;

HttpClient::Reply HttpClient::send(const Request& request) {
  nlohmann::json asked{{"url", request.url},
                       {"method", request.upload ? request.uploadMethod : "GET"},
                       {"headers", request.headers},
                       {"maxBytes", request.maxBytes},
                       {"patience", request.patience.count()},
                       {"timeToConnect", kTimeToConnect.count()},
                       {"minBytesPerSecond", kMinBytesPerSecond}};
  if (const auto& aws = request.aws)
    asked["aws"] = {{"region", aws->region}, {"keyId", aws->keyId}, {"secret", aws->secret}};
  auto [told, body, failure] = node::callHost("send", {asked}, request.upload.value_or(ByteView()));
  if (failure) return {.end = Reply::End::Broken, .cause = "the URL is not valid"};
  Reply reply{told["end"].get<Reply::End>(), told["cause"], told["status"], std::move(body), {}, told["bucketRegion"]};
  if (told["modified"].is_number()) reply.modified = told["modified"].get<int64_t>();
  return reply;
}

}  // namespace smelt
