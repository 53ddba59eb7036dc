#include "platform/node/host.h"

#include <cerrno>
#include <map>

// From web/host/imports.js. The first returns the size of a reply, which is JSON, a zero and bytes.
extern "C" size_t smeltCallHost(const char* call, size_t callSize, const void* data, size_t dataSize);
extern "C" void smeltTakeReply(void* into);

namespace smelt::node {
namespace {

int errnoOf(const std::string& code) {
  static const std::map<std::string, int> kNumbers{
      {"ENOENT", ENOENT}, {"ENOTDIR", ENOTDIR},      {"EISDIR", EISDIR}, {"EEXIST", EEXIST},
      {"EACCES", EACCES}, {"EPERM", EPERM},          {"EROFS", EROFS},   {"EBUSY", EBUSY},
      {"ENOSPC", ENOSPC}, {"EDQUOT", ENOSPC},        {"EFBIG", EFBIG},   {"ELOOP", ELOOP},
      {"EAGAIN", EAGAIN}, {"ENOTEMPTY", ENOTEMPTY},  {"EXDEV", EXDEV},   {"ENAMETOOLONG", ENAMETOOLONG},
      {"EMFILE", EMFILE}, {"EADDRINUSE", EADDRINUSE}};
  const auto found = kNumbers.find(code);
  return found == kNumbers.end() ? EIO : found->second;
}

}  // namespace

HostReply callHost(const char* function, const std::vector<nlohmann::json>& arguments, ByteView data) {
  const std::string call =
      nlohmann::json::array({function, arguments}).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  Bytes bytes(smeltCallHost(call.data(), call.size(), data.data(), data.size()));
  smeltTakeReply(bytes.data());
  const size_t end = asText(bytes).find('\0');
  nlohmann::json reply = nlohmann::json::parse(asText(bytes).substr(0, end));
  bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(end + 1));
  return {std::move(reply["value"]), std::move(bytes), reply.contains("code") ? errnoOf(reply["code"]) : 0};
}

}  // namespace smelt::node
