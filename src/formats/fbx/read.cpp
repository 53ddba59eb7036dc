#include "formats/fbx/read.h"

#include <algorithm>
#include <cmath>

#include "formats/common/legacy_names.h"
#include "formats/fbx/cameras_lights.h"
#include "formats/fbx/clips.h"
#include "formats/fbx/meshes.h"
#include "formats/fbx/read_takes.h"
#include "formats/fbx/skipped.h"
#include "formats/fbx/user_properties.h"
#include "model/hierarchy.h"
#include "model/key_reduction.h"
#include "model/validate.h"

namespace smelt {
namespace {

// The file's doubles can be too large for a float, and JSON has no way to write what that gives.
void checkFinite(const Model& model) {
  const auto check = [&](NodeId node, const float* values, size_t count) {
    if (std::all_of(values, values + count, [](float value) { return std::isfinite(value); })) return;
    throw Error("fbx.not-finite",
                "node \"" + model.nodes[node].name + "\" has a transform or a weight that is not finite");
  };
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const Node& node = model.nodes[i];
    check(NodeId(i), &toMatrix(node.local)[0].x, 16);
    if (node.mesh) check(NodeId(i), model.meshes[node.mesh].weights.data(), model.meshes[node.mesh].weights.size());
  }
  for (const Skin& skin : model.skins) {
    for (size_t j = 0; j < skin.joints.size(); ++j) check(skin.joints[j], &skin.inverseBinds[j][0].x, 16);
  }
  for (const Clip& clip : model.clips) {
    for (const Track& track : clip.tracks) {
      if (track.node) check(track.node, track.values.data(), track.values.size());
    }
  }
}

std::vector<fbx::Take> cutTakes(std::vector<fbx::Take> takes, std::span<const FbxClipRange> ranges, double rate,
                                Report& report) {
  std::vector<fbx::Take> cuts;
  for (const FbxClipRange& range : ranges) {
    auto take = std::ranges::find(takes, range.take, &fbx::Take::name);
    if (take == takes.end() && (takes.size() == 1 || range.take.empty())) take = takes.begin();
    if (take == takes.end() || range.lastFrame < range.firstFrame) {
      report.warn("fbx.clip-range", "left out the clip \"" + range.name +
                                        "\": the file has no such frames of a take \"" + range.take + "\"");
      continue;
    }
    fbx::Take& cut = cuts.emplace_back(*take);
    cut.name = range.name;
    cut.start = range.firstFrame / rate;
    cut.stop = range.lastFrame / rate;
  }
  return cuts.empty() ? std::move(takes) : std::move(cuts);
}

}  // namespace

Model readFbx(ByteView bytes, const Path& path, Files& files, const FbxOptions& options, Report& report) {
  using namespace fbx;
  const Document document(bytes, options.encoding);
  const Space space(document, options, report);
  const std::vector<Take> takes = cutTakes(readTakes(document, report), options.clips, frameRate(document), report);

  Model model;
  NodeTree tree(document, space, takes, options.localOrigins, model, report);
  MaterialReader materials(document, !options.clipsOnly, TextureSearch(files, path), model, report);
  Report unheard;
  const std::vector<MorphedNode> morphed =
      addMeshes(document, tree, space, options, materials, model, options.clipsOnly ? unheard : report);
  addCamerasAndLights(tree, space, model, report);
  tree.placeAtRest(model);
  for (const SceneNode& node : tree.nodes()) model.nodes[node.id].extras = userPropertiesOf(document, *node.object);
  addClips(document, takes, tree, morphed, options.fps, model, report);
  if (!options.clipsOnly) reportSkipped(document, report);

  escapeLegacyNames(model, report);
  validate(model);
  checkFinite(model);
  reduceKeys(model);
  return model;
}

}  // namespace smelt
