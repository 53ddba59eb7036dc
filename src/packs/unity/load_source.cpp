#include "packs/unity/load_source.h"

#include "packs/unity/model_asset.h"

namespace smelt {

Model loadPackSource(const Path& path, Files& files, unity::MetaScans& scans, Report& report,
                     const SourceOptions& source, const LoadOptions& options) {
  const std::string extension = extensionOf(path);
  if (extension == ".unity" && !source.asLevel)
    throw Error("model.unknown-format", "is a Unity scene", "Convert it with `smelt scene`.");
  if (extension == ".unitypackage")
    throw Error("model.unknown-format", "is a Unity package", "Run `smelt unpack` on it first.");
  const unity::PackOptions& pack = source.unity;
  const bool isPrefab = extension == ".prefab" || extension == ".unity";
  const bool inPack = pack.enabled && unity::isImportedModel(path) &&
                      (pack.materials || pack.index || (source.searchesWithoutMeta && extension == ".fbx") ||
                       files.exists(path.text() + ".meta"));
  if (!isPrefab && !inPack) return loadModel(path, files, report, options);

  unity::Assets assets(path, pack.index, files, scans, report);
  if (isPrefab) return unity::readPrefab(pack, assets, source.asLevel);
  const FbxOptions fbx{.fps = options.fps,
                       .clipsOnly = options.clipsOnly,
                       .keepLocalAxes = source.unityAxes,
                       .encoding = options.encoding};
  return unity::readPackModel(path, fbx, pack, assets);
}

}  // namespace smelt
