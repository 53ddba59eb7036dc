#pragma once

#include <span>

#include "formats/fbx/node_tree.h"
#include "formats/fbx/sample_times.h"
#include "formats/fbx/take.h"

namespace smelt::fbx {

constexpr std::string_view kVisibility = "Visibility";

/// The nodes that some take shows or hides. Each is given KHR_node_visibility, with its state at rest.
std::vector<const SceneNode*> markSwitchedNodes(std::span<const Take> takes, const NodeTree& tree, Model& model);

/// A KHR_animation_pointer track with a key for each switch. Empty if the take leaves the node alone.
std::optional<Track> bakeVisibility(const Take& take, const SceneNode& node, const Sampling& sampling);

}  // namespace smelt::fbx
