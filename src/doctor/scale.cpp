#include "doctor/scale.h"

#include <algorithm>

#include <fmt/core.h>

#include <glm/matrix.hpp>
#include "core/json.h"
#include "model/bounds.h"
#include "model/hierarchy.h"
#include "model/references.h"

namespace smelt {
namespace {

// In metres.
constexpr double kSmallestUsual = 0.1;
constexpr double kLargestUsual = 100;
constexpr double kSmallestToy = 0.03;
constexpr double kLargestCharacter = 40;
constexpr double kTypicalCharacter = 1.5;
constexpr size_t kMinJointsOfCharacter = 12;

// Commonest first.
constexpr UnitGuess kSlips[] = {
    {0.01, "centimetres"},
    {0.001, "millimetres"},
    {0.0254, "inches"},
    {0.3048, "feet"},
    {100, "scaled by 0.01, as an armature that went through FBX often is"},
    {1000, "scaled by 0.001"},
    {10000, "scaled by 0.01 twice"},
};

bool isCharacter(const Model& model) {
  return std::ranges::any_of(model.skins, [](const Skin& skin) { return skin.joints.size() >= kMinJointsOfCharacter; });
}

// Whether nodes shrink every mesh to a hundredth, as an exporter's do that takes metres for centimetres.
bool isShrunkByNodes(const Model& model) {
  const std::vector<glm::mat4> worlds = restMatrices(model);
  return std::ranges::all_of(shownNodes(model), [&](NodeId node) {
    const double scale = std::cbrt(std::abs(glm::determinant(glm::dmat3(worlds[node.index]))));
    return !model.nodes[node].mesh || std::abs(scale - 0.01) < 1e-4;
  });
}

void scaleAll(std::vector<glm::vec3>& lengths, float factor) {
  for (glm::vec3& length : lengths) length *= factor;
}

void scaleAll(std::vector<float>& lengths, float factor) {
  for (float& length : lengths) length *= factor;
}

// The lengths inside the extensions that ride along as JSON.
void scaleKeys(Json& json, std::string_view key, bool isLength, double factor) {
  static constexpr std::array<std::string_view, 8> kLengths{
      "thicknessFactor",    "attenuationDistance",  "radius", "hitRadius", "offset", "tail",
      "offsetFromHeadBone", "firstPersonBoneOffset"};
  // An expression's "offset" slides a texture.
  if (key == "extensions" || key == "extras" || key == "expressions") return;
  isLength |= std::ranges::count(kLengths, key) > 0;
  if (json.is_number() && isLength) json = shortFloat(static_cast<float>(json.get<double>() * factor));
  if (!json.is_structured()) return;
  for (const auto& item : json.items()) scaleKeys(item.value(), item.key(), isLength, factor);
}

void scaleDynamics(Model& model, float by) {
  for (Anchor& anchor : model.anchors) anchor.local.translation *= by;
  for (RigidBody& body : model.rigidBodies) {
    body.size *= by;
    body.position *= by;
  }
  for (PhysicsJoint& joint : model.physicsJoints) {
    for (glm::vec3* length : {&joint.position, &joint.linearMin, &joint.linearMax}) *length *= by;
  }
  for (Morph& morph : model.morphs) {
    for (Morph::BoneOffset& bone : morph.bones) bone.offset.translation *= by;
  }
}

}  // namespace

float longestSideOf(const Model& model) {
  const glm::vec3 size = extentOf(model).size();
  return std::max({size.x, size.y, size.z});
}

std::optional<UnitGuess> guessUnit(const Model& model) {
  const double size = longestSideOf(model);
  const bool character = isCharacter(model);
  if (!character && size >= kSmallestToy && size < kSmallestUsual && isShrunkByNodes(model))
    return UnitGuess{100, "scaled by 0.01 by mistake, as its nodes suggest"};
  if (!std::isnormal(size) || (size >= (character ? kSmallestUsual : kSmallestToy) &&
                               size <= (character ? kLargestCharacter : kLargestUsual))) {
    return std::nullopt;
  }
  // The commonest slip that gives a usual size wins, unless it makes a dwarf or a giant of a character.
  std::optional<UnitGuess> first;
  for (const UnitGuess& slip : kSlips) {
    const double result = size * slip.factor;
    if (result < kSmallestUsual || result > kLargestUsual) continue;
    if (!character || (result > kTypicalCharacter / 2 && result < kTypicalCharacter * 4)) return slip;
    if (!first) first = slip;
  }
  return first;
}

void checkScale(const Model& model, Findings& findings) {
  const double size = longestSideOf(model);
  const std::string problem = fmt::format("is {:.4g} m along its longest side", size);
  if (const std::optional<UnitGuess> guess = guessUnit(model)) {
    findings.push_back({Severity::Warning, "doctor.world-size", "the model",
                        fmt::format("{}; if it is {}{}, that is {:.3g} m", problem, guess->factor < 1 ? "in " : "",
                                    guess->reason, size * guess->factor),
                        size > 1 ? "Unless it is a landscape, it dwarfs everything else." : "It is too small to see.",
                        "--fix-scale"});
  } else if (size > kLargestUsual || (size > 0 && size < kSmallestUsual)) {
    findings.push_back({Severity::Note, "doctor.world-size", "the model", problem,
                        size > 1 ? "That is right only for a landscape."
                                 : "That is right for a toy or a trinket; anything else is too small to see.",
                        "--scale-to"});
  }
}

void bakeScale(Model& model, double factor, Report& report) {
  const auto by = static_cast<float>(factor);
  for (Mesh& mesh : model.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      scaleAll(primitive.positions, by);
      for (NamedStream& stream : primitive.custom) scaleAll(stream.values, stream.name.starts_with("_SDEF") ? by : 1);
      for (MorphTarget& target : primitive.targets) scaleAll(target.positions, by);
    }
  }
  for (Node& node : model.nodes) {
    node.local.translation *= by;
    for (NamedStream& stream : node.instances) scaleAll(stream.values, stream.name == "TRANSLATION" ? by : 1);
  }
  for (Skin& skin : model.skins) {
    for (glm::mat4& bind : skin.inverseBinds) bind[3] *= glm::vec4(by, by, by, 1);
  }
  for (Clip& clip : model.clips) {
    for (Track& track : clip.tracks) {
      const Extension* pointer = track.target.extension("KHR_animation_pointer");
      const bool moves = track.property == Track::Property::Translation ||
                         (pointer && pointer->json.find("/translation\"") != std::string::npos);
      scaleAll(track.values, moves ? by : 1);
    }
  }
  scaleDynamics(model, by);
  for (Camera& camera : model.cameras) {
    for (float* length : {&camera.xmag, &camera.ymag, &camera.znear, &camera.zfar}) *length *= by;
  }
  for (Light& light : model.lights) {
    light.range *= by;
    if (light.type != Light::Type::Directional)
      light.intensity *= by * by;  // so that it lights its surroundings as before
  }
  forEachElement(model, [&](Element& element) {
    for (Extension& extension : element.extensions) {
      if (extension.name == "KHR_materials_volume" || extension.name == "VRM" || extension.name == "VRMC_vrm" ||
          extension.name == "VRMC_springBone") {
        Json json = parseJson(extension.json);
        scaleKeys(json, "", false, factor);
        extension.json = toText(json);
      } else if (extension.opaque && !report.has("doctor.extension-unscaled")) {
        report.warn("doctor.extension-unscaled",
                    fmt::format("any length inside the extension {} was not scaled", extension.name));
      }
    }
  });
}

}  // namespace smelt
