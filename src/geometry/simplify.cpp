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
  const SimplifyStop stop = collapser_->run(static_cast<size_t>(std::ceil(before * options.ratio)));
  Simplified result{simplify::extractMeshes(*surface_, source_),
                    before > 0 ? static_cast<double>(surface_->triangles) / before : options.ratio, stop,
                    collapser_->worstError() * surface_->radius};
  for (const auto& [place, cards] : foliage_)
    thinFoliage(result.meshes[place.first].primitives[place.second], cards, options.ratio);
  return result;
}

}  // namespace smelt
