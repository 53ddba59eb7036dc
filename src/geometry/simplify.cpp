// Mesh simplification by edge collapse: the two ends of an edge become one vertex, which removes the triangles on that
// edge. The edge whose loss shows least goes first, until few enough triangles are left.
//
// 1. simplify/surface.cpp joins the model's vertices by position, and gives each a quadric: a function that says, for
//    any place to which the vertex might move, how far that is from the planes of the triangles that it stands for.
//    simplify/shared_borders.cpp locks those at which separate meshes meet.
// 2. simplify/layers.cpp does the same for normals, UVs, colours and motion, so that a collapse also pays for changing
//    how the surface looks. Motion stands for skin weights and morphs. A vertex on a seam or a hard edge has several
//    values of one attribute, and each of those, with the triangle corners that share it, is called a wedge.
// 3. simplify/collapser.cpp collapses the edges, cheapest first. simplify/edge_plan.cpp finds what each costs.
// 4. simplify/extract.cpp turns what is left back into primitives.
//
// Topology is not kept: a hole may close, and a small loose piece may vanish, if that costs little enough.
//
// simplify/weights.h says what each kind of error costs. Leaf cards have no edge to spare, and go to foliage.cpp
// instead.
//
// The quadrics are those of Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics" (SIGGRAPH 1997).
// Attributes as linear functions of position, kept on wedges, follow Hoppe, "New Quadric Metric for Simplifying Meshes
// with Appearance Attributes" (IEEE Visualization 1999).
#include "geometry/simplify.h"

#include <array>
#include <cmath>

#include "geometry/foliage.h"
#include "geometry/simplify/collapser.h"
#include "geometry/simplify/extract.h"

namespace smelt {

std::string_view nameOf(SimplifyStop stop) {
  static constexpr std::array<std::string_view, 4> kNames{"ratio", "error limit", "locked borders", "fewest triangles"};
  return kNames[static_cast<size_t>(stop)];
}

Simplifier::Simplifier(const Model& source, const std::vector<MeshId>& kept)
    : source_(source), kept_(source.meshes.size()) {
  for (const MeshId mesh : kept) kept_[mesh.index] = true;
  for (size_t mesh = 0; mesh < source.meshes.size(); ++mesh) {
    for (size_t i = 0; i < source.meshes[mesh].primitives.size() && !kept_[mesh]; ++i) {
      std::vector<uint32_t> cards = findFoliageCards(source, source.meshes[mesh].primitives[i]);
      if (!cards.empty()) foliage_[{MeshId(mesh), i}] = std::move(cards);
    }
  }
}

Simplifier::~Simplifier() = default;

Simplified Simplifier::reduce(const SimplifyOptions& options) {
  // A collapse cannot be undone, so a higher ratio or other limits start again from the source.
  if (!surface_ || options.ratio > last_.ratio || options.maxError != last_.maxError ||
      options.lockBorders != last_.lockBorders) {
    collapser_.reset();
    const auto leftOut = [&](MeshId mesh, size_t primitive) {
      return kept_[mesh.index] || foliage_.contains({mesh, primitive});
    };
    surface_ = std::make_unique<simplify::Surface>(simplify::buildSurface(source_, leftOut));
    collapser_ = std::make_unique<simplify::Collapser>(*surface_, options);
  }
  last_ = options;
  const auto before = static_cast<double>(surface_->sourceTriangles);
  const auto asked = static_cast<size_t>(std::ceil(before * options.ratio));
  // Where shared borders take up the triangles, the ratio could be reached only by wrecking the rest of the model.
  constexpr double kShareForTheRest = 0.75;
  const size_t fewest = surface_->sharedEdges + static_cast<size_t>(kShareForTheRest * static_cast<double>(asked));
  SimplifyStop stop = collapser_->run(std::max(asked, fewest));
  if (stop == SimplifyStop::Ratio && surface_->triangles > asked) stop = SimplifyStop::LockedBorders;
  Simplified result{simplify::extractMeshes(*surface_, source_),
                    before > 0 ? static_cast<double>(surface_->triangles) / before : options.ratio, stop,
                    collapser_->worstError() * surface_->radius};
  for (const auto& [place, cards] : foliage_)
    thinFoliage(result.meshes[place.first].primitives[place.second], cards, options.ratio);
  return result;
}

}  // namespace smelt
