#include "formats/fbx/take.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

namespace smelt::fbx {
namespace {

glm::dvec3 valueOf(const Channels& channels, glm::dvec3 value, double time) {
  for (int k = 0; k < 3; ++k) {
    value[k] = channels.curves[k].keys.empty() ? channels.fixed[k].value_or(value[k]) : channels.curves[k].at(time);
  }
  return value;
}

glm::dvec3 signedPower(glm::dvec3 base, double exponent) {
  for (int k = 0; k < 3; ++k) base[k] = std::copysign(std::pow(std::abs(base[k]), exponent), base[k]);
  return base;
}

glm::dvec3 combine(const glm::dvec3& below, const glm::dvec3& value, const Layer& layer, double weight,
                   const Blending& blending) {
  const bool adds = layer.mode == Layer::Mode::Add;
  if (blending.kind == Blending::Kind::Rotation && !layer.rotatesByChannel) {
    const glm::dquat base = fromEuler(below, blending.order);
    const glm::dquat turn = fromEuler(value, blending.order);
    return toEuler(glm::slerp(base, adds ? base * turn : turn, weight), blending.order);
  }
  if (blending.kind == Blending::Kind::Scale && !layer.addsScale) {
    return (adds ? below : signedPower(below, 1 - weight)) * signedPower(value, weight);
  }
  return below * (adds ? 1 : 1 - weight) + value * weight;
}

void collectOwnCurves(const Channels& channels, std::vector<const Curve*>& curves) {
  for (const Curve& curve : channels.curves) {
    if (!curve.isConstant()) curves.push_back(&curve);
  }
}

}  // namespace

const Animated* Take::find(const Object* object, std::string_view property) const {
  const auto found = properties.find({object, property});
  return found == properties.end() ? nullptr : &found->second;
}

glm::dvec3 Take::evaluate(const Animated& animated, glm::dvec3 rest, double time, const Blending& blending) const {
  glm::dvec3 value = rest;
  for (const Channels& channels : animated) {
    const Layer& layer = layers[channels.layer];
    if (channels.layer == 0 || layer.mode == Layer::Mode::Replace) {
      value = valueOf(channels, value, time);
      continue;
    }
    const Animated* animatedWeight = find(layer.object, "Weight");
    const double percent =
        animatedWeight ? valueOf(animatedWeight->back(), glm::dvec3(layer.weight), time).x : layer.weight;
    const glm::dvec3 neutral(blending.kind == Blending::Kind::Scale && !layer.addsScale ? 1 : 0);
    const glm::dvec3 own = valueOf(channels, layer.mode == Layer::Mode::Add ? neutral : value, time);
    value = combine(value, own, layer, std::clamp(percent / 100, 0.0, 1.0), blending);
  }
  return value;
}

void Take::collectCurves(const Animated& animated, std::vector<const Curve*>& curves) const {
  for (const Channels& channels : animated) {
    collectOwnCurves(channels, curves);
    if (const Animated* weight = find(layers[channels.layer].object, "Weight"))
      collectOwnCurves(weight->back(), curves);
  }
}

}  // namespace smelt::fbx
