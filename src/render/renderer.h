#pragma once

#include "render/texture_set.h"
#include "render/view.h"

namespace smelt {

struct DrawOptions {
  int pixels = 256;     // on each side
  bool bones = false;   // over the meshes; a model without any shows its bones anyway
  bool ground = false;  // a grid at Y = 0, which from the side is a line
};

/// Draws a model's triangles on the CPU: skinned, morphed, textured, lit and anti-aliased. Back faces are culled as
/// a game would, so wrong winding shows. One renderer may draw on many threads at once.
class Renderer {
 public:
  /// `model` must outlive the renderer.
  Renderer(const Model& model, Report& report) : model_(model), textures_(model, report) {}

  const Model& model() const { return model_; }
  Image draw(const Pose& pose, const Viewpoint& viewpoint, const DrawOptions& options) const;

  /// With the pose filling the picture.
  Image drawToFit(const Pose& pose, View view, const DrawOptions& options) const;

 private:
  const Model& model_;
  TextureSet textures_;
};

}  // namespace smelt
