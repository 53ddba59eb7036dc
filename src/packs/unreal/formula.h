#pragma once

#include <functional>

#include "formats/unreal/graph.h"
#include "image/image.h"

namespace smelt::unreal {

/// What a graph computes for one input, once an instance's values are put in and its switches are set.
struct Formula {
  std::vector<Graph::Node> steps;  // each after its inputs; the last is the result
  bool hasOddCoordinates = false;  // some texture is placed by more than a tiling

  /// Its textures, in the order of the steps.
  std::vector<Term> textures() const;
  bool usesVertexColors() const;
};

/// `settle` puts into a term the value that it has in the instance. Empty if the result depends on an unknown node.
std::optional<Formula> formulaOf(const Graph& graph, Graph::Link output, const std::function<void(Term&)>& settle);

/// The factors of a formula that only multiplies.
std::optional<std::vector<Term>> productOf(const Formula& formula);

/// Of a formula without textures.
glm::vec4 evaluate(const Formula& formula);

struct FormulaSource {
  Image image;
  bool isSrgb = true;
};

/// The formula at each texel of one repeat of `frame`, which is one of its textures. Another texture that does not
/// repeat with that one, such as a stain that spreads over many, counts by its mean. `sources` is by package.
Image bakeFormula(const Formula& formula, const Term& frame, const std::map<std::string, FormulaSource>& sources,
                  bool toSrgb);

}  // namespace smelt::unreal
