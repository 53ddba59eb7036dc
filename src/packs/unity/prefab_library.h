#pragma once

#include <map>
#include <memory>
#include <set>

#include "packs/unity/model_asset.h"

namespace smelt::unity {

/// Stands for the GUID of the file that was asked for, in references to its own meshes and materials.
constexpr std::string_view kOwnFile = "self";

/// Reads each prefab and model of a pack once.
class PrefabLibrary {
 public:
  /// With `onlyModel`, no other model is read.
  explicit PrefabLibrary(Assets& assets, const ModelAsset* onlyModel = nullptr)
      : assets_(assets), onlyModel_(onlyModel) {}

  /// A scene or a prefab. What it refers to and cannot be read is reported, and stands as an empty object.
  /// Throws if it nests too deep or holds too many objects.
  Prefab read(const Path& file);

  /// Null unless the GUID is that of a model that can be read.
  const ModelAsset* modelOf(const std::string& guid);

  /// The kinds of visible component that the files had and that have no place in a Prefab.
  const std::set<std::string>& leftOut() const { return leftOut_; }
  /// The same for those that only a running game would miss.
  const std::set<std::string>& leftOutOfGame() const { return leftOutOfGame_; }

 private:
  class Reader;

  /// Of a file, once it is expanded.
  struct Extent {
    size_t objects = 0;
    size_t depth = 1;  // in files
  };

  Extent measure(const std::vector<Object>& objects, size_t filesAbove);
  Extent measureSource(const std::string& guid, size_t filesAbove);
  Prefab readFile(const Path& file, const std::string& guid);
  const Prefab& sourceOf(const std::string& guid);
  Prefab guess(const Path& binary);

  Assets& assets_;
  const ModelAsset* onlyModel_;
  std::map<std::string, Prefab> prefabs_;
  std::map<std::string, std::unique_ptr<ModelAsset>> models_;
  std::vector<Path> reading_;
  std::set<std::string> leftOut_;
  std::set<std::string> leftOutOfGame_;
  std::map<std::string, Extent> extents_;
  size_t measuredObjects_ = 0;
  size_t objectCount_ = 0;
};

}  // namespace smelt::unity
