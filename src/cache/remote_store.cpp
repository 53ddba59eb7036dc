#include "cache/remote_store.h"

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "cache/http_client.h"
#include "core/encoding.h"
#include "core/hash.h"
#include "core/text.h"
#include "platform/disk.h"
#include "platform/error.h"
#include "platform/file_system.h"
#include "platform/process.h"

namespace smelt {
namespace {

constexpr int kTries = 3;
constexpr std::chrono::milliseconds kFirstPause(200);
constexpr std::chrono::seconds kPatience(10);
constexpr std::chrono::seconds kPatienceOfUpload(30);  // a server may first have to make room, and no bake waits for it
constexpr size_t kMaxErrorBytes = 4096;

Error failure(std::string cause, std::string advice = {}) {
  return {"remote.failed", std::move(cause), std::move(advice)};
}

std::string variable(std::initializer_list<const char*> names, const char* fallback = "") {
  for (const char* name : names) {
    if (std::string value = environmentVariable(name); !value.empty()) return value;
  }
  return fallback;
}

std::string withoutFinalSlashes(std::string url) { return url.erase(url.find_last_not_of('/') + 1); }

std::string schemeOf(std::string_view url) {
  return url.find("://") == url.npos ? "" : toLower(url.substr(0, url.find("://")));
}

class FolderStore : public RemoteStore {
 public:
  explicit FolderStore(Path folder) : folder_(std::move(folder)) {}

  std::optional<RemoteFile> get(const std::string& name, size_t maxBytes) override {
    const std::optional<FileStamp> stamp = stampOf(folder_ / name);
    if (!stamp) return std::nullopt;
    return RemoteFile{stamp->size > maxBytes ? Bytes() : readFile(folder_ / name),
                      stamp->modified / kNanosecondsPerSecond};
  }
  std::optional<int64_t> modifiedTime(const std::string& name) override {
    const std::optional<FileStamp> stamp = stampOf(folder_ / name);
    return stamp ? std::optional(stamp->modified / kNanosecondsPerSecond) : std::nullopt;
  }
  void put(const std::string& name, ByteView bytes) override { writeFile(folder_ / name, bytes); }

 private:
  Path folder_;
};

class HttpStore : public RemoteStore {
 public:
  HttpStore(std::string base, std::optional<AwsCredentials> aws) : base_(std::move(base)), aws_(std::move(aws)) {}

  std::optional<RemoteFile> get(const std::string& name, size_t maxBytes) override {
    Reply reply = send({.name = name, .maxBytes = maxBytes});
    if (isMiss(reply)) return std::nullopt;
    if (reply.status != 200) throw refusal("a download", reply);
    return RemoteFile{reply.end == Reply::End::TooLong ? Bytes() : std::move(reply.body),
                      reply.modified.value_or(secondsNow())};
  }

  // Asking for the first byte, unlike HEAD, works on any server that has GET, and its refusal says why.
  std::optional<int64_t> modifiedTime(const std::string& name) override {
    const Reply reply = send({.name = name, .firstByteOnly = true});
    if (isMiss(reply)) return std::nullopt;
    const bool isEmpty = reply.status == 416;
    if (reply.status / 100 != 2 && !isEmpty) throw refusal("a download", reply);
    return reply.modified.value_or(secondsNow());
  }

  void put(const std::string& name, ByteView bytes) override {
    const Reply reply = send({.name = name, .upload = bytes});
    if (reply.status / 100 != 2) throw refusal("an upload", reply);
  }

 private:
  using Reply = HttpClient::Reply;

  struct Request {
    const std::string& name;
    std::optional<ByteView> upload = {};
    size_t maxBytes = 0;
    bool firstByteOnly = false;
  };

  // The server's text reaches a message, so only a plain word of it counts.
  static std::string leadingWord(std::string_view text) {
    text = text.substr(0, 40);
    return {text.begin(), std::ranges::find_if_not(text, [](unsigned char c) { return std::isalnum(c) || c == '-'; })};
  }

  // An element of the XML in which S3 explains a refusal.
  static std::string s3Field(const Reply& reply, std::string_view tag) {
    const std::string_view text = asText(reply.body);
    const size_t found = reply.status / 100 == 2 ? text.npos : text.find(tag);
    return found == text.npos ? "" : leadingWord(text.substr(found + tag.size()));
  }

  static bool isMiss(const Reply& reply) { return reply.status == 404 && s3Field(reply, "<Code>") != "NoSuchBucket"; }

  std::string s3Advice(const Reply& reply, const std::string& code) const {
    const std::string region =
        reply.bucketRegion.empty() ? s3Field(reply, "<Region>") : leadingWord(reply.bucketRegion);
    if (!region.empty() && region != aws_->region)
      return fmt::format("The bucket is in {0}, not in {1}. Set AWS_REGION={0}.", region, aws_->region);
    if (reply.status == 301 || reply.status == 307 || code == "AuthorizationHeaderMalformed" ||
        code == "IllegalLocationConstraintException")
      return fmt::format("The bucket is not in {}. Set AWS_REGION to its region.", aws_->region);
    if (code == "ExpiredToken" || code == "TokenRefreshRequired" || code == "InvalidToken")
      return "AWS_SESSION_TOKEN has expired, or is not this key's. Sign in again, and export the new credentials.";
    if (code == "RequestTimeTooSkewed") return "This machine's clock is too far off. Set it right.";
    return code == "NoSuchBucket" ? "Check the bucket's name." : "";
  }

  Error refusal(const char* request, const Reply& reply) const {
    const std::string code = s3Field(reply, "<Code>");
    const std::string cause =
        fmt::format("it answered {} with HTTP {}{}", request, reply.status, code.empty() ? "" : " " + code);
    const std::string advice = aws_ ? s3Advice(reply, code) : "";
    if (!advice.empty() || (reply.status != 401 && reply.status != 403)) return failure(cause, advice);
    return {"remote.forbidden", cause,
            aws_ ? "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and that the key may list the bucket."
                 : "Give a user name and password in ~/.netrc or in the URL."};
  }

  Reply sendOnce(const Request& request) {
    const auto& [name, upload, maxBytes, firstByteOnly] = request;
    std::vector<std::string> headers;
    if (firstByteOnly) headers.emplace_back("Range: bytes=0-0");
    if (upload) headers.emplace_back("Content-Type: application/octet-stream");
    if (aws_ && !aws_->keyId.empty()) {
      headers.push_back("x-amz-content-sha256: " + sha256(upload.value_or(ByteView())).hex());
      if (!aws_->token.empty()) headers.push_back("x-amz-security-token: " + aws_->token);
    }
    return client_.send({base_ + '/' + name, upload, headers, aws_, std::max(maxBytes, kMaxErrorBytes),
                         upload ? kPatienceOfUpload : kPatience});
  }

  // A request that has timed out is not tried again, so a silent server costs one wait.
  Reply send(const Request& request) {
    for (int tries = 1;; ++tries) {
      Reply reply = sendOnce(request);
      const bool isBusy = reply.status >= 500 || reply.status == 429 || reply.status == 408 ||
                          s3Field(reply, "<Code>") == "RequestTimeout";
      const bool wasAnswered = reply.end == Reply::End::Whole || reply.end == Reply::End::TooLong;
      const bool mayPass = wasAnswered ? isBusy : reply.end == Reply::End::Broken;
      if (mayPass && tries < kTries) {
        std::this_thread::sleep_for(kFirstPause * tries * tries);
      } else if (reply.end == Reply::End::TooSlow) {
        throw failure(fmt::format("it sends less than {} a second", formatBytes(HttpClient::kMinBytesPerSecond)));
      } else if (!wasAnswered) {
        throw failure(fmt::format("it does not answer ({})", reply.cause));
      } else {
        return reply;
      }
    }
  }

  std::string base_;
  std::optional<AwsCredentials> aws_;
  HttpClient client_;
};

// Credentials come from the environment alone: no file is read, and no metadata service is asked.
std::unique_ptr<RemoteStore> openBucket(const std::string& place) {
  const std::string bucket = place.substr(0, place.find('/'));
  const std::string prefix = escapeUri(place.substr(bucket.size()));
  const AwsCredentials aws{variable({"AWS_REGION", "AWS_DEFAULT_REGION"}, "us-east-1"), variable({"AWS_ACCESS_KEY_ID"}),
                           variable({"AWS_SECRET_ACCESS_KEY"}), variable({"AWS_SESSION_TOKEN"})};
  // The name becomes part of a host's, and a project's file must not be able to choose where credentials go.
  if (bucket.empty() || escapeUri(bucket) != bucket)
    throw Error("settings.invalid", fmt::format("\"{}\" is not the name of an S3 bucket", bucket));
  const std::string endpoint = withoutFinalSlashes(variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}));
  const std::string amazon = fmt::format("s3.{}.amazonaws.com", aws.region);
  // Amazon's certificate covers no bucket with a dot in its name.
  const std::string base = !endpoint.empty()                 ? endpoint + '/' + bucket
                           : bucket.find('.') != bucket.npos ? "https://" + amazon + '/' + bucket
                                                             : "https://" + bucket + '.' + amazon;
  return std::make_unique<HttpStore>(base + prefix, aws);
}

}  // namespace

int64_t secondsNow() { return fileSystemTime() / kNanosecondsPerSecond; }

bool isFolderUrl(std::string_view url) {
  const std::string scheme = schemeOf(url);
  if (scheme == "http" || scheme == "https" || scheme == "s3") return false;
  if (scheme.empty() || scheme == "file") return true;
  throw Error("settings.invalid",
              fmt::format("the remote cache starts with \"{}://\", which smelt does not know", scheme),
              "Give a folder, an http:// or https:// URL, or s3://bucket/prefix.");
}

std::unique_ptr<RemoteStore> openRemoteStore(const std::string& url) {
  if (isFolderUrl(url)) return std::make_unique<FolderStore>(url);
  if (schemeOf(url) == "s3") return openBucket(withoutFinalSlashes(url.substr(5)));
  return std::make_unique<HttpStore>(withoutFinalSlashes(url), std::nullopt);
}

std::string printableUrl(std::string url) {
  const size_t scheme = url.find("://");
  const size_t at = url.rfind('@');
  if (scheme != url.npos && at != url.npos && at > scheme) url.erase(scheme + 3, at - scheme - 2);
  return url;
}

}  // namespace smelt
