#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/bytes.h"

namespace smelt {

struct AwsCredentials {
  std::string region;
  std::string keyId;  // empty for a public bucket
  std::string secret;
  std::string token;
};

/// Sends requests by libcurl, or under WebAssembly by Node, and keeps connections between them. Thread-safe.
class HttpClient {
 public:
  static constexpr std::chrono::seconds kTimeToConnect{5};
  /// A transfer may take twice its patience, and a second more for each so many bytes.
  static constexpr size_t kMinBytesPerSecond = 100'000;

  struct Request {
    std::string url;
    std::optional<ByteView> upload;  // without one, it is a GET
    std::vector<std::string> headers;
    /// Signs the request, if it has a key. Without any, a password may come from the URL or from ~/.netrc.
    std::optional<AwsCredentials> aws;
    size_t maxBytes = 0;
    std::chrono::seconds patience;  // with silence
    const char* uploadMethod = "PUT";
  };

  struct Reply {
    enum class End : uint8_t { Whole, TooLong, TooSlow, TimedOut, Broken };

    End end = End::Whole;
    std::string cause;  // of the last two
    int status = 0;
    Bytes body;
    std::optional<int64_t> modified;  // in seconds since 1970
    std::string bucketRegion;
  };

  HttpClient();
  ~HttpClient();

  /// Follows no redirect. Throws "remote.failed" only if it cannot even try.
  Reply send(const Request& request);

 private:
  class Connections;

  std::unique_ptr<Connections> connections_;
};

}  // namespace smelt
