#include "geometry/simplify.h"

#include <array>
#include <cmath>

#include "geometry/simplify/collapser.h"
#include "geometry/simplify/extract.h"

namespace smelt {

std::string_view nameOf(SimplifyStop stop) {
  static constexpr std::array<std::string_view, 4> kNames{"ratio", "error limit", "locked borders", "fewest triangles"};
  return kNames[static_cast<size_t>(stop)];
}

Simplifier::Simplifier(const Model& source, std::vector<MeshId> kept) : source_(source), kept_(std::move(kept)) {}

Simplifier::~Simplifier() = default;

Simplified Simplifier::reduce(const SimplifyOptions& options) {
  if (!surface_ || options.ratio > last_.ratio || options.maxError != last_.maxError ||
      options.lockBorders != last_.lockBorders) {
    collapser_.reset();
    surface_ = std::make_unique<simplify::Surface>(simplify::buildSurface(source_, kept_));
    collapser_ = std::make_unique<simplify::Collapser>(*surface_, options);
  }
  last_ = options;
  const auto before = static_cast<double>(surface_->sourceTriangles);
  const SimplifyStop stop = collapser_->run(static_cast<size_t>(std::ceil(before * options.ratio)));
  return {simplify::extractMeshes(*surface_, source_),
          before > 0 ? static_cast<double>(surface_->triangles) / before : 1, stop};
}

}  // namespace smelt
