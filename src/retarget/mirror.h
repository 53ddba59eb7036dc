#pragma once

#include "avatar/rig.h"
#include "core/report.h"

namespace smelt::rig {

/// Swaps left and right in the clips of one rig.
class Mirror {
 public:
  /// `axis` is x, y, z, or auto for the one that runs from side to side of the body. Reports the bones that do not
  /// pair. The rig must outlive the mirror.
  Mirror(const Rig& rig, std::string_view axis, Report& report);

  /// Applied twice, it gives the clip back.
  Clip operator()(const Clip& clip) const;

 private:
  void pairChildren(const Chain& own, const Chain& others, std::vector<std::string>& uneven);
  double gapTo(NodeId id, NodeId twin) const;
  void reflect(Track& track) const;
  void swapMorphs(Track& track) const;

  const Rig& rig_;
  Vec normal_;
  Vec centre_;
  std::vector<Transform> bound_;  // against the parents
  ByNode<glm::dmat3> axes_;       // in the world at the bind pose, without scale
  ByNode<NodeId> twins_;          // a bone on the middle line is its own, and one that has none keeps its motion
};

}  // namespace smelt::rig
