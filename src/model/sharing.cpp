#include "model/sharing.h"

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
}

}  // namespace

void shareArrays(Model& model) {
  forEachArray(model, [](auto& array) { array.share(); });
}

void unshareArrays(Model& model) {
  forEachArray(model, [](auto& array) { array.edit(); });
}

}  // namespace smelt
