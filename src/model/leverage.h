#pragma once

#include <vector>

#include "model/model.h"

/// An error in a track matters by what the node carries: a degree at the hip moves the toes far more than a degree at
/// the ankle. These bound how many metres a unit of a track's error can move any vertex below it.
namespace smelt {

/// Every node counts as carrying something this far out, as a share of the model's diagonal, so that the turn of an
/// empty socket or a camera survives.
constexpr float kMinReach = 0.05f;

/// The sizes of what the nodes carry, which hold for all of a model's clips.
struct RigShape {
  std::vector<NodeId> order;                  // parents first
  std::vector<float> radius;                  // by node: its farthest vertex, in its own space
  std::vector<float> meshScale;               // by node: how much a skin's bind magnifies its mesh into joint space
  std::vector<std::vector<float>> morphSize;  // by mesh and target: the longest offset
  float diagonal = 0;
};

RigShape measureRig(const Model& model);

/// Upper bounds on one node over one clip.
struct Leverage {
  float offset = 0;       // the length of its translation
  float scale = 0;        // its own scale
  float parentScale = 1;  // its parent's scale in the world
  float reach = 0;        // the farthest point that it carries, in its own space
  int tracks = 0;         // that move it
  int tracksAbove = 0;
  int tracksBelow = 0;  // on its busiest chain
};

/// By node.
std::vector<Leverage> leverages(const Model& model, const Clip& clip, const RigShape& shape);

}  // namespace smelt
