#include "importers/data/file_types.h"

#include <map>
#include <string>

namespace smelt {
namespace {

using enum FileType::Kind;

constexpr std::pair<FileType, std::string_view> kFileTypes[] = {
    {{"mesh", Data, true}, ".mesh.json"},
    {{"material", Data, true}, ".mat.json"},
    {{"prefab", Data, true}, ".prefab.json"},
    {{"scene", Data, true}, ".scene.json"},
    {{"particle", Data, true}, ".particle.json"},
    {{"animation", Data, true}, ".anim.json"},
    {{"animset", Data, true}, ".animset.json"},
    {{"spriteanim", Data, true}, ".spriteanim.json"},
    {{"rig2d", Data, true}, ".rig2d.json"},
    {{"timeline", Data, true}, ".timeline.json"},
    {{"shader", Data, true}, ".shader.json"},
    {{"shader", Data}, ".glsl .wgsl .vert .frag"},
    {{"json", Data, true}, ".json"},
    {{"audio", Art}, ".m4a .aac .weba .mid .midi .xm .s3m"},
    {{"video", Art}, ".mp4 .m4v .webm .ogv .mov"},
    {{"font", Art}, ".ttc .woff .woff2"},
    {{"font", Art, true}, ".fnt"},
    {{"texture", Art}, ".ktx2 .ktx .dds .basis .avif .apng"},
    {{"texture", Art, true}, ".svg"},
    // Sprite sheets and tile maps.
    {{"file", Data, true}, ".xml .atlas .plist .csv .tmx .tsx .tx .tmj .tsj .tj .ldtk .ldtkl"},
    // Spine's skeletons, other animation, subtitles and colour tables.
    {{"file", Data}, ".skel .riv .lottie .vtt .srt .cube"},
    // Models and motion that engines load themselves.
    {{"file", Art}, ".vrma .drc .splat .ksplat .spz"},
    {{"file", ModelPart}, ".bin .mtl"},
};

std::map<std::string_view, const FileType*> indexBySuffix() {
  std::map<std::string_view, const FileType*> index;
  for (const auto& [type, suffixes] : kFileTypes) {
    for (size_t at = 0; at < suffixes.size();) {
      const size_t end = std::min(suffixes.find(' ', at), suffixes.size());
      index[suffixes.substr(at, end - at)] = &type;
      at = end + 1;
    }
  }
  return index;
}

}  // namespace

const FileType* fileTypeOf(std::string_view name) {
  static const auto kBySuffix = indexBySuffix();
  // The longest suffix counts.
  for (size_t dot = name.find('.', 1); dot != name.npos; dot = name.find('.', dot + 1)) {
    if (const auto found = kBySuffix.find(name.substr(dot)); found != kBySuffix.end()) return found->second;
  }
  return nullptr;
}

}  // namespace smelt
