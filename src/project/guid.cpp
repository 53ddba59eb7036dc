#include "project/guid.h"

#include <cctype>

#include "core/hash.h"

namespace smelt {

bool isGuid(std::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const bool dash = i == 8 || i == 13 || i == 18 || i == 23;
    if (dash ? text[i] != '-' : !std::isxdigit(static_cast<unsigned char>(text[i]))) return false;
  }
  return text.size() == 36;
}

std::string deriveGuid(std::string_view first, std::string_view second) {
  Digest digest = sha256Of({"smelt guid", first, second});
  digest.bytes[6] = 0x80 | (digest.bytes[6] & 0x0F);  // version 8: custom
  digest.bytes[8] = 0x80 | (digest.bytes[8] & 0x3F);
  std::string guid = digest.hex(32);
  for (const size_t at : {8, 13, 18, 23}) guid.insert(at, 1, '-');
  return guid;
}

}  // namespace smelt
