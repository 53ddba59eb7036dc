#include "core/decode_text.h"

#include <iconv.h>

#include "platform/error.h"

namespace smelt {

std::optional<std::string> toUtf8(ByteView text, const char* encoding) {
  std::string result(3 * text.size(), 0);
  char* from = const_cast<char*>(asText(text).data());
  char* to = result.data();
  size_t unread = text.size();
  size_t room = result.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw Error("text.unknown-encoding", std::string("\"") + encoding + "\" is no encoding that this system knows",
                "Name one such as windows-1252, windows-1251, shift_jis, gbk, big5 or euc-kr.");
  }
  const bool valid = text.empty() || iconv(converter, &from, &unread, &to, &room) != static_cast<size_t>(-1);
  iconv_close(converter);
  result.resize(result.size() - room);
  return valid ? std::optional(std::move(result)) : std::nullopt;
}

std::string decodeText(ByteView file) {
  const std::string_view text = asText(file);
  if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"))
    return std::string(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if (std::optional<std::string> decoded = toUtf8(file, "UTF-16")) return std::move(*decoded);
  throw Error("text.encoding", "starts as UTF-16 does, but is not valid UTF-16", "Save it again as UTF-8.");
}

}  // namespace smelt
