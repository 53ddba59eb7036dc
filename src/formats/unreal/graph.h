#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include "formats/unreal/properties.h"

namespace smelt::unreal {

/// A constant or a parameter.
struct Term {
  enum class Kind : uint8_t { Scalar, Vector, Texture, VertexColor, Switch };

  Kind kind = Kind::Scalar;
  std::string parameter;  // empty unless an instance may set it
  glm::vec4 value{1};
  std::string texture;         // its package
  std::optional<int> channel;  // if only one is taken
  uint32_t uvSet = 0;
  glm::vec2 tiling{1};
};

/// Throws unless its numbers are finite.
Term checked(Term term);

/// A material's nodes, as far as they do plain arithmetic.
struct Graph {
  enum class Op : uint8_t {
    Unknown,
    Value,        // `term`, which for a texture takes its UVs from the first input, if it has one
    Coordinates,  // those of `term`
    Pass,
    Switch,  // the first input if `term` is set, and else the second
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Power,
    Append,
    Desaturate,
    Lerp,
    Clamp,
    Abs,
  };

  /// Channels of a node's result.
  struct Link {
    int node = -1;
    uint8_t mask = 0;  // a bit for each channel that is taken; 0 for all
  };

  struct Node {
    Op op = Op::Unknown;
    Term term;
    int width = 1;  // of a value
    std::array<Link, 3> inputs;
  };

  std::vector<Node> nodes;  // each after its inputs
};

/// Adds to a Graph the nodes that the inputs of a material lead to.
class GraphReader {
 public:
  explicit GraphReader(Graph& graph) : graph_(graph) {}

  /// A link to no node if the input is open, and has no value typed beside it.
  Graph::Link readInput(const Properties& material, std::string_view name, bool isColor);

 private:
  Graph::Link follow(const Properties& owner, std::string_view name, size_t depth);
  Graph::Link constant(const glm::vec4& value, int width = 1);
  Graph::Node readNode(const Package& package, const Export& object, size_t depth);

  Graph& graph_;
  std::map<const Export*, int> places_;
};

/// Empty unless the object is a node that holds a constant, a parameter or a texture.
std::optional<Term> termOf(const Package& package, const Export& object);

}  // namespace smelt::unreal
