#include "importers/originals.h"

#include <fmt/core.h>

#include "core/text.h"
#include "importers/audio/audio_importer.h"
#include "importers/font/font_importer.h"
#include "importers/kept_names.h"
#include "importers/sky/sky_importer.h"
#include "importers/texture/texture_importer.h"

namespace smelt {
namespace {

std::string mentionKey(const std::string& path) {
  return "mentions " + foldCase(path.substr(path.find_last_of("/\\") + 1));
}

}  // namespace

Record bakeSource(ImportContext& context, Asset& asset, const char* code, const std::string& key,
                  const std::function<size_t()>& memory, const std::function<void(ByteView, ActionContext&)>& bake) {
  return asset.take(
      context.run({sha256Of({code, asText(asset.content.digest.bytes), key}), asset.file, asset.content.digest, memory,
                   [&](ActionContext& job) { bake(*job.files.read(asset.file), job); }}));
}

Output outputOfOriginal(const Asset& asset) {
  if (asset.content.size <= kMaxLfsPointerBytes) rejectLfsPointer(readFile(asset.file));
  return {{asset.path, asset.content}, {}, asset.file};
}

std::string convertedNameOf(ImportContext& context, const Asset& asset, std::string_view variant,
                            std::string_view extension, std::span<const std::string_view> rivals) {
  return keepsNames(asset) ? keptNameOf(context, asset, extension, rivals)
                           : fmt::format("{}~{}{}", asset.path, variant, extension);
}

bool mayShipByName(std::string_view name) {
  return isSoundName(name) || isFontName(name) || isHdrName(name) || isImageName(name);
}

void stateMention(ImportContext& context, const std::string& path) { context.state(mentionKey(path), {}); }

bool isWantedByName(ImportContext& context, const Source& source) {
  return source.isIncluded || context.firstFact(mentionKey(source.path)).has_value();
}

}  // namespace smelt
