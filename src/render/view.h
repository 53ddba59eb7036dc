#pragma once

#include <glm/mat3x3.hpp>

#include "model/bounds.h"

namespace smelt {

/// Where the camera stands. A glTF model faces +Z, so Front looks from there and from the Side it faces right.
enum class View : uint8_t { Side, Front, Top, ThreeQuarter, LowFront };

/// An orthographic camera with a square picture.
struct Viewpoint {
  glm::mat3 toView{1};  // from world space to X right, Y up and Z towards the viewer
  glm::vec3 target{0};  // in world space; what the middle of the picture shows
  float span = 1;       // metres from one side of the picture to the other
};

glm::mat3 orientationOf(View view);

/// The box, along the axes of `toView`, of the posed meshes; or of the bones, if there is no mesh.
Bounds boundsInView(const Model& model, const Pose& pose, const glm::mat3& toView);

/// The viewpoint that shows all of such a box, with a margin.
Viewpoint viewpointFor(const Bounds& inView, const glm::mat3& toView);

}  // namespace smelt
