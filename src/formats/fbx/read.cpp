#include "formats/fbx/read.h"

#include "formats/fbx/cameras_lights.h"
#include "formats/fbx/clips.h"
#include "formats/fbx/meshes.h"
#include "formats/fbx/read_takes.h"
#include "formats/fbx/skipped.h"
#include "formats/fbx/user_properties.h"
#include "model/key_reduction.h"
#include "model/validate.h"

namespace smelt {

Model readFbx(ByteView bytes, const Path& path, Files& files, const FbxOptions& options, Report& report) {
  using namespace fbx;
  const Document document(bytes);
  const Space space(document, report);
  const std::vector<Take> takes = readTakes(document, report);

  Model model;
  NodeTree tree(document, space, takes, model, report);
  MaterialReader materials(document, !options.clipsOnly, TextureSearch(files, path), model, report);
  Report unheard;
  const std::vector<MorphedNode> morphed =
      addMeshes(document, tree, space, materials, model, options.clipsOnly ? unheard : report);
  addCamerasAndLights(tree, space, model, report);
  tree.placeAtRest(model);
  for (const SceneNode& node : tree.nodes()) model.nodes[node.id].extras = userPropertiesOf(document, *node.object);
  addClips(document, takes, tree, morphed, options.fps, model, report);
  if (!options.clipsOnly) reportSkipped(document, report);

  validate(model);
  reduceKeys(model);
  return model;
}

}  // namespace smelt
