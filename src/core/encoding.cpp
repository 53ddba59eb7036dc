#include "core/encoding.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include <openssl/evp.h>
#include "core/text.h"

namespace smelt {

std::optional<Bytes> decodeBase64(std::string_view text) {
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> context(EVP_ENCODE_CTX_new(),
                                                                                EVP_ENCODE_CTX_free);
  EVP_DecodeInit(context.get());
  Bytes bytes(text.size() / 4 * 3 + 3);
  int size = 0;
  int tail = 0;
  if (text.size() > INT_MAX ||
      EVP_DecodeUpdate(context.get(), bytes.data(), &size, asBytes(text).data(), static_cast<int>(text.size())) < 0 ||
      EVP_DecodeFinal(context.get(), bytes.data() + size, &tail) < 0) {
    return std::nullopt;
  }
  bytes.resize(size + tail);
  return bytes;
}

std::string encodeBase64(ByteView bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes.data(), static_cast<int>(bytes.size()));
  return text;
}

std::string escapeUri(std::string_view path) {
  std::string uri;
  for (const unsigned char c : path) {
    const bool plain = (c < 128 && std::isalnum(c)) || std::string_view("-._~/").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return uri;
}

std::string unescapeUri(std::string_view uri) {
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t byte = uri[i];
    const char* digits = uri.data() + i + 1;
    if (uint8_t code = 0;
        byte == '%' && i + 2 < uri.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
      byte = code;
      i += 2;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

std::string toFileName(std::string_view text) {
  constexpr size_t kMaxBytes = 120;  // leaves room for suffixes within the usual 255
  size_t length = std::min(text.size(), kMaxBytes);
  while (length && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  std::string name(text.substr(0, length));
  const auto unsafe = [](unsigned char c) {
    return c < ' ' || std::string_view("/\\:*?\"<>|").find(c) != std::string::npos;
  };
  std::ranges::replace_if(name, unsafe, '_');
  if (name.starts_with('.')) name[0] = '_';
  // Windows takes these for devices, whatever extension follows.
  const size_t stem = std::min(name.find('.'), name.size());
  if (matchesGlob("{con,prn,aux,nul,com[0-9],lpt[0-9],conin$,conout$}", toLower(trimmed(name.substr(0, stem), " "))))
    name.insert(stem, "_");
  return name.empty() ? "_" : name;
}

}  // namespace smelt
