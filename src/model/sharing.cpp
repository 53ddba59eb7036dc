#include "model/sharing.h"

#include <algorithm>

#include "model/references.h"

namespace smelt {
namespace {

template <class Visit>
void forEachArray(Model& model, Visit visit) {
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      visit(primitive.indices);
      forEachStream(primitive, [&](auto& stream, size_t) { visit(stream); });
      for (MorphTarget& target : primitive.targets) visit(target.vertices);
    }
  }
  for (Node& node : model.nodes) {
    for (NamedStream& stream : node.instances) visit(stream.values);
  }
  for (Clip& clip : model.clips) {
    for (Track& track : clip.tracks) {
      visit(track.times);
      visit(track.values);
    }
  }
  for (Skin& skin : model.skins) visit(skin.inverseBinds);
  forEachElement(model, [&](Element& element) { visit(element.extensions); });
  // Last, since the walks above write to the tracks.
  for (Clip& clip : model.clips) visit(clip.tracks);
}

// Keys that a merge has left alone are still the same memory.
bool isSameTrack(const Track& a, const Track& b) {
  return a.node == b.node && a.property == b.property && a.interpolation == b.interpolation &&
         a.times.data() == b.times.data() && a.values.data() == b.values.data() &&
         a.otherComponents == b.otherComponents && a.target == b.target && static_cast<const Element&>(a) == b;
}

template <class T, class Equal = std::equal_to<>>
void takeIfEqual(SharedArray<T>& own, const SharedArray<T>& theirs, Equal equal = {}) {
  // A plain assignment would keep the room of its own items.
  if (theirs.isShared() && std::ranges::equal(own.view(), theirs.view(), equal)) own = SharedArray<T>(theirs);
}

}  // namespace

void shareArrays(Model& model) {
  // A list that is shared already is kept out of the walk, which would copy it.
  std::vector<SharedArray<Track>> shared;
  for (Clip& clip : model.clips)
    shared.push_back(clip.tracks.isShared() ? std::exchange(clip.tracks, {}) : SharedArray<Track>());
  forEachArray(model, [](auto& array) { array.share(); });
  for (size_t i = 0; i < shared.size(); ++i) {
    if (shared[i].isShared()) model.clips[i].tracks = std::move(shared[i]);
  }
}

void shareUnchangedLists(Model& result, const Model& base) {
  takeIfEqual(result.extensions, base.extensions);
  forEachTable([&]<class T>(Kind, Table<T> Model::* table) {
    for (size_t i = 0; i < std::min((result.*table).size(), (base.*table).size()); ++i) {
      T& own = (result.*table)[i];
      const T& theirs = (base.*table)[i];
      takeIfEqual(own.extensions, theirs.extensions);
      if constexpr (std::is_same_v<T, Clip>) takeIfEqual(own.tracks, theirs.tracks, isSameTrack);
      if constexpr (std::is_same_v<T, Skin>) takeIfEqual(own.inverseBinds, theirs.inverseBinds);
    }
  });
}

void unshareArrays(Model& model) {
  forEachArray(model, [](auto& array) { array.edit(); });
}

}  // namespace smelt
