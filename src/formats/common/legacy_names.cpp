#include "formats/common/legacy_names.h"

#include <set>

#include <fmt/core.h>

#include "core/decode_text.h"
#include "core/text.h"

namespace smelt {

std::string fromLegacy(std::string text, const std::string& encoding) {
  if (encoding.empty() || isUtf8(text)) return text;
  std::optional<std::string> decoded = toUtf8(asBytes(text), encoding.c_str());
  if (!decoded)
    throw Error("text.encoding", "has text that is neither UTF-8 nor " + encoding, "Name another encoding.");
  // To some C libraries, the byte that parts a Japanese path is a yen sign.
  const std::string separator = toUtf8(asBytes("\\"), encoding.c_str()).value_or("\\");
  if (separator == "\\") return std::move(*decoded);
  text.clear();
  for (std::string_view rest = *decoded; !rest.empty();) {
    const bool isSeparator = rest.starts_with(separator);
    text += isSeparator ? '\\' : rest[0];
    rest.remove_prefix(isSeparator ? separator.size() : 1);
  }
  return text;
}

std::string escapeLegacy(std::string text) {
  if (isUtf8(text)) return text;
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    escaped += byte < 0x80 ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

void escapeLegacyNames(Model& model, Report& report) {
  std::set<std::string> escaped;
  const auto escape = [&](std::string& name) {
    if (isUtf8(name)) return;
    name = escapeLegacy(std::move(name));
    escaped.insert(name);
  };
  const auto escapeAll = [&](auto&... tables) {
    const auto escapeTable = [&](auto& table) {
      for (Element& element : table) escape(element.name);
    };
    (escapeTable(tables), ...);
  };
  escapeAll(model.nodes, model.meshes, model.materials, model.textures, model.images, model.skins, model.cameras,
            model.lights, model.clips, model.scenes);
  for (Mesh& mesh : model.meshes) {
    for (std::string& name : mesh.targetNames) escape(name);
  }
  for (ImageFile& image : model.images) {
    if (!isUtf8(image.uri)) image.uri.clear();
  }
  if (escaped.empty()) return;
  report.warn("text.legacy-names",
              fmt::format("has names that are not UTF-8, whose bytes are now spelled out: {}",
                          listNames(std::vector(escaped.begin(), escaped.end()), 4)),
              "Name their code page with --encoding, or with `encoding` in the sidecar.");
}

}  // namespace smelt
