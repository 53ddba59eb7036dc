#include "cache/http_client.h"

#include <mutex>

#include <curl/curl.h>

#include "platform/error.h"
#include "platform/file_system.h"
#include "platform/process.h"

namespace smelt {
namespace {

#ifdef CURL_STATICLIB
#define SMELT_CURL(name) (&(curl_##name))
#else
// Linking the system's libcurl would add 8 ms to the start of every command, for the 30 libraries that it brings.
void* curlFunction(const char* name) {
  std::string cause;
  void* function = findInLibrary("libcurl.so.4", name, cause);
  if (!function) throw Error("remote.failed", "libcurl cannot be loaded", "Install the package libcurl4.");
  return function;
}
#define SMELT_CURL(name) reinterpret_cast<decltype(&(curl_##name))>(curlFunction("curl_" #name))
#endif

using Clock = std::chrono::steady_clock;
using Connection = std::unique_ptr<CURL, void (*)(CURL*)>;
using End = HttpClient::Reply::End;

// Red Hat's family keeps the certificates here, and every other Linux where OpenSSL looks by itself.
constexpr const char* kRedHatCertificates = "/etc/pki/tls/certs/ca-bundle.crt";

struct Download {
  size_t maxBytes = 0;
  Clock::time_point deadline;  // before the time that the body's bytes earn
  HttpClient::Reply reply = {};
};

Clock::duration timeEarnedBy(uint64_t bytes) {
  return std::chrono::milliseconds(1000 * bytes / HttpClient::kMinBytesPerSecond);
}

// A reply's length is not known beforehand, so it earns its time as it arrives.
size_t receive(const char* data, size_t, size_t size, void* into) {
  auto& [maxBytes, deadline, reply] = *static_cast<Download*>(into);
  if (reply.body.size() + size > maxBytes) reply.end = End::TooLong;
  if (Clock::now() > deadline + timeEarnedBy(reply.body.size() + size)) reply.end = End::TooSlow;
  if (reply.end != End::Whole) return 0;
  append(reply.body, asBytes({data, size}));
  return size;
}

}  // namespace

class HttpClient::Connections {
 public:
  Connection take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return {SMELT_CURL(easy_init)(), SMELT_CURL(easy_cleanup)};
    Connection connection = std::move(idle_.back());
    idle_.pop_back();
    SMELT_CURL(easy_reset)(connection.get());
    return connection;
  }

  void keep(Connection connection) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(connection));
  }

 private:
  std::mutex mutex_;
  std::vector<Connection> idle_;
};

HttpClient::HttpClient() : connections_(std::make_unique<Connections>()) {}

HttpClient::~HttpClient() = default;

HttpClient::Reply HttpClient::send(const Request& request) {
  const auto& [url, upload, lines, aws, maxBytes, patience, uploadMethod] = request;
  Connection connection = connections_->take();
  const auto set = [&](CURLoption option, auto value) { SMELT_CURL(easy_setopt)(connection.get(), option, value); };
  const auto inSeconds = [](auto time) { return static_cast<long>(time / std::chrono::seconds(1)); };
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, SMELT_CURL(slist_free_all));
  for (const std::string& line : lines) headers.reset(SMELT_CURL(slist_append)(headers.release(), line.c_str()));
  Download download{maxBytes, Clock::now() + 2 * patience + timeEarnedBy(upload ? upload->size() : 0)};
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_NOSIGNAL, 1L);
  if (url.starts_with("http://127.0.0.1:")) set(CURLOPT_PROXY, "");  // a proxy would reach its own machine
  set(CURLOPT_CONNECTTIMEOUT, inSeconds(kTimeToConnect));
  set(CURLOPT_LOW_SPEED_LIMIT, 1000L);
  set(CURLOPT_LOW_SPEED_TIME, inSeconds(patience));
  set(CURLOPT_TIMEOUT, inSeconds(2 * patience + timeEarnedBy(upload ? upload->size() : maxBytes)));
  set(CURLOPT_WRITEFUNCTION, &receive);
  set(CURLOPT_WRITEDATA, &download);
  set(CURLOPT_FILETIME, 1L);
  set(CURLOPT_HTTPHEADER, headers.get());
  if (systemName() == "linux" && stampOf(kRedHatCertificates)) set(CURLOPT_CAINFO, kRedHatCertificates);
  if (upload) {
    set(CURLOPT_CUSTOMREQUEST, uploadMethod);
    set(CURLOPT_POSTFIELDS, upload->empty() ? "" : asText(*upload).data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(upload->size()));
  }
  if (!aws) set(CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
  if (aws && !aws->keyId.empty()) {
    set(CURLOPT_AWS_SIGV4, ("aws:amz:" + aws->region + ":s3").c_str());
    set(CURLOPT_USERNAME, aws->keyId.c_str());
    set(CURLOPT_PASSWORD, aws->secret.c_str());
  }
  const CURLcode result = SMELT_CURL(easy_perform)(connection.get());

  Reply reply = std::move(download.reply);
  if (result != CURLE_OK && reply.end == End::Whole) {
    reply.end = result == CURLE_OPERATION_TIMEDOUT ? End::TimedOut : End::Broken;
    reply.cause = SMELT_CURL(easy_strerror)(result);
  }
  long status = 0;
  SMELT_CURL(easy_getinfo)(connection.get(), CURLINFO_RESPONSE_CODE, &status);
  reply.status = static_cast<int>(status);
  curl_off_t modified = -1;
  SMELT_CURL(easy_getinfo)(connection.get(), CURLINFO_FILETIME_T, &modified);
  if (modified >= 0) reply.modified = modified;
  curl_header* region = nullptr;
  if (SMELT_CURL(easy_header)(connection.get(), "x-amz-bucket-region", 0, CURLH_HEADER, -1, &region) == CURLHE_OK)
    reply.bucketRegion = region->value;
  connections_->keep(std::move(connection));
  return reply;
}

}  // namespace smelt
