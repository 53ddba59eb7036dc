#include "formats/unreal/graph.h"

#include <algorithm>

#include "formats/unreal/geometry.h"
#include "formats/unreal/skeleton.h"

namespace smelt::unreal {
namespace {

using Op = Graph::Op;

constexpr std::string_view kNodePrefix = "MaterialExpression";
constexpr size_t kMaxGraphDepth = 64;

// An input, and the property that stands in while it is open.
struct Pin {
  const char* name = nullptr;
  const char* constant = "";
  float otherwise = 0;
};

struct Operator {
  std::string_view type;
  Op op;
  std::array<Pin, 3> pins;
};

constexpr Pin kLeft{"A", "ConstA", 0};
constexpr Pin kRight{"B", "ConstB", 1};
constexpr Operator kOperators[] = {
    {"Abs", Op::Abs, {{{"Input"}}}},
    {"Add", Op::Add, {kLeft, kRight}},
    {"AppendVector", Op::Append, {{{"A"}, {"B"}}}},
    {"Clamp", Op::Clamp, {{{"Input"}, {"Min", "MinDefault", 0}, {"Max", "MaxDefault", 1}}}},
    {"ComponentMask", Op::Pass, {{{"Input"}}}},
    {"Desaturation", Op::Desaturate, {{{"Input"}, {"Fraction", "", 1}}}},
    {"Divide", Op::Divide, {kLeft, kRight}},
    {"FeatureLevelSwitch", Op::Pass, {{{"Default"}}}},
    {"LinearInterpolate", Op::Lerp, {kLeft, kRight, {"Alpha", "ConstAlpha", 0.5f}}},
    {"Max", Op::Max, {kLeft, kRight}},
    {"Min", Op::Min, {kLeft, kRight}},
    {"Multiply", Op::Multiply, {kLeft, kRight}},
    {"NamedRerouteDeclaration", Op::Pass, {{{"Input"}}}},
    {"OneMinus", Op::Subtract, {{{"", "", 1}, {"Input"}}}},
    {"Power", Op::Power, {{{"Base"}, {"Exponent", "ConstExponent", 2}}}},
    {"QualitySwitch", Op::Pass, {{{"Default"}}}},
    {"Reroute", Op::Pass, {{{"Input"}}}},
    {"Saturate", Op::Clamp, {{{"Input"}, {"", "", 0}, {"", "", 1}}}},
    {"StaticSwitchParameter", Op::Switch, {{{"A"}, {"B"}}}},
    {"Subtract", Op::Subtract, {{{"A", "ConstA", 1}, kRight}}},
};

// An input of a node or a material.
struct Wire {
  ObjectRef node = 0;
  bool isMasked = false;
  std::array<uint32_t, 4> mask{};
  std::optional<Archive> constant;  // an open input of a material may have a value typed beside it
};

Wire readWire(const Properties& owner, std::string_view name) {
  std::optional<Archive> in = owner.open(name);
  if (!in) return {};
  const Versions& versions = owner.package().versions;
  if (versions.isUe4() && !versions.hasBareWires()) {
    const Properties wire(*in);
    const auto number = [&](const char* field) { return wire.value<uint32_t>(field); };
    return {wire.value<ObjectRef>("Expression"),
            number("Mask") != 0,
            {number("MaskR"), number("MaskG"), number("MaskB"), number("MaskA")},
            wire.flag("UseConstant") ? wire.open("Constant") : std::nullopt};
  }
  Wire wire{in->read<ObjectRef>()};
  in->skip(4);  // the output, of which the mask tells enough
  if (versions.isUe4() && !versions.hasNamedWires()) {
    in->string();
  } else {
    in->skip(8);
  }
  wire.isMasked = in->flag();
  wire.mask = in->read<decltype(wire.mask)>();
  if (in->remaining() > 4 && in->flag()) wire.constant = in;
  return wire;
}

uint8_t bitsOf(const std::array<uint32_t, 4>& mask) {
  return (mask[0] ? 1 : 0) | (mask[1] ? 2 : 0) | (mask[2] ? 4 : 0) | (mask[3] ? 8 : 0);
}

Term scalarTerm(float value, std::string parameter = {}) {
  return checked({Term::Kind::Scalar, std::move(parameter), glm::vec4(value)});
}

}  // namespace

Term checked(Term term) {
  requireFinite(bytesOf(std::array{term.value, glm::vec4(term.tiling, 0, 0)}), "a material's value");
  return term;
}

std::optional<Term> termOf(const Package& package, const Export& object) {
  if (!object.className.starts_with(kNodePrefix)) return std::nullopt;
  const std::string type = object.className.substr(kNodePrefix.size());
  const Properties node = readObject(package, object).properties;
  const std::string parameter = node.word("ParameterName", "Param");
  if (type == "Constant") return scalarTerm(node.value<float>("R"));
  if (type == "ScalarParameter") return scalarTerm(node.value<float>("DefaultValue"), parameter);
  if (type == "Constant3Vector" || type == "Constant4Vector")
    return checked({Term::Kind::Vector, "", node.value<glm::vec4>("Constant")});
  if (type == "VectorParameter") return checked({Term::Kind::Vector, parameter, node.value<glm::vec4>("DefaultValue")});
  if (type == "Constant2Vector")
    return checked({Term::Kind::Vector, "", {node.value<float>("R"), node.value<float>("G"), 0, 0}});
  if (type == "VertexColor") return Term{Term::Kind::VertexColor};
  if (type != "TextureSample" && type != "TextureSampleParameter2D" && type != "TextureObjectParameter" &&
      type != "TextureObject")
    return std::nullopt;

  Term term{.kind = Term::Kind::Texture,
            .parameter = type.find("Parameter") != type.npos ? parameter : "",
            .texture = package.packageOf(node.value<ObjectRef>("Texture")),
            .uvSet = node.value<uint8_t>("ConstCoordinate")};
  const Export* coordinates = package.exportAt(readWire(node, "Coordinates").node);
  if (coordinates && coordinates->className == "MaterialExpressionTextureCoordinate") {
    const Properties uv = readObject(package, *coordinates).properties;
    term.uvSet = uv.value<uint8_t>("CoordinateIndex");
    term.tiling = {uv.value<float>("UTiling", 1), uv.value<float>("VTiling", 1)};
  }
  return checked(term);
}

Graph::Link GraphReader::constant(const glm::vec4& value, int width) {
  graph_.nodes.push_back(
      {Op::Value, checked({width == 1 ? Term::Kind::Scalar : Term::Kind::Vector, "", value}), width});
  return {static_cast<int>(graph_.nodes.size() - 1)};
}

Graph::Node GraphReader::readNode(const Package& package, const Export& object, size_t depth) {
  if (!object.className.starts_with(kNodePrefix) || depth > kMaxGraphDepth) return {};
  const std::string type = object.className.substr(kNodePrefix.size());
  const Properties own = readObject(package, object).properties;
  if (std::optional<Term> term = termOf(package, object)) {
    const int width = term->kind == Term::Kind::Scalar ? 1
                      : type == "Constant2Vector"      ? 2
                      : type == "Constant3Vector"      ? 3
                                                       : 4;
    return {Op::Value, std::move(*term), width, {follow(own, "Coordinates", depth + 1)}};
  }
  if (type == "TextureCoordinate") {
    return {Op::Coordinates,
            checked({.uvSet = own.value<uint8_t>("CoordinateIndex"),
                     .tiling = {own.value<float>("UTiling", 1), own.value<float>("VTiling", 1)}}),
            2};
  }
  if (type == "NamedRerouteUsage") {
    const Export* declaration = package.exportAt(own.value<ObjectRef>("Declaration"));
    return declaration ? readNode(package, *declaration, depth + 1) : Graph::Node();
  }
  const auto* known = std::ranges::find(kOperators, type, &Operator::type);
  if (known == std::end(kOperators)) return {};
  Graph::Node node{known->op};
  for (size_t i = 0; i < node.inputs.size() && known->pins[i].name; ++i) {
    const Pin& pin = known->pins[i];
    node.inputs[i] = follow(own, pin.name, depth + 1);
    if (node.inputs[i].node < 0) node.inputs[i] = constant(glm::vec4(own.value<float>(pin.constant, pin.otherwise)));
  }
  if (known->op == Op::Switch)
    node.term = {Term::Kind::Switch, own.word("ParameterName", "Param"), glm::vec4(own.flag("DefaultValue") ? 1 : 0)};
  if (type != "ComponentMask") return node;
  graph_.nodes.push_back(node);
  const uint8_t mask = bitsOf({own.flag("R"), own.flag("G"), own.flag("B"), own.flag("A")});
  return {.op = Op::Pass, .inputs = {Graph::Link{static_cast<int>(graph_.nodes.size() - 1), mask}}};
}

Graph::Link GraphReader::follow(const Properties& owner, std::string_view name, size_t depth) {
  const Wire wire = readWire(owner, name);
  const Export* object = owner.package().exportAt(wire.node);
  if (!object) return {};
  if (!places_.contains(object)) {
    // A ring of nodes leads back to this unknown one.
    places_[object] = static_cast<int>(graph_.nodes.size());
    graph_.nodes.emplace_back();
    Graph::Node node = readNode(owner.package(), *object, depth);
    places_[object] = static_cast<int>(graph_.nodes.size());
    graph_.nodes.push_back(std::move(node));
  }
  return {places_[object], wire.isMasked ? bitsOf(wire.mask) : uint8_t{0}};
}

Graph::Link GraphReader::readInput(const Properties& material, std::string_view name, bool isColor) {
  Wire wire = readWire(material, name);
  if (wire.node != 0 || !wire.constant || name == "Normal") return follow(material, name, 0);
  Archive& in = *wire.constant;
  if (!isColor) return constant(glm::vec4(in.read<float>()));
  return constant(in.remaining() == 4 ? fromSrgb(in.read<std::array<uint8_t, 4>>()) : in.read<glm::vec4>(), 4);
}

}  // namespace smelt::unreal
