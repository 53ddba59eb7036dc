#include "formats/unreal/component.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/unreal/geometry.h"
#include "formats/unreal/skeleton.h"
#include "formats/unreal/space.h"

namespace smelt::unreal {
namespace {

// What was painted on the component, for each level of detail.
void skipPaint(Archive& in) {
  const Versions& versions = in.package().versions;
  const size_t realBytes = versions.hasDoubleVectors() ? 8 : 4;
  for (size_t left = in.count(7); left > 0; --left) {
    if (!versions.hasSeparateLightmaps())
      throw Error("unreal.version", "its instances lie behind lightmaps of before 4.14");
    in.skip(2 + sizeof(Guid));
    if (in.read<uint8_t>()) {
      in.skip(6);
      if (in.read<uint32_t>() > 0) in.sizedList<uint32_t>();
    }
    in.items(3 * realBytes + (versions.hasFloatNormals() ? 4 * realBytes : 4) + 4);
  }
}

float candelasOf(const Layers& light, float outerAngle) {
  constexpr float kUnitlessPerCandela = 625;
  const float intensity = light.number("Intensity", 5000);
  const std::string units = light.word("IntensityUnits", "Unitless");
  // A light that does not fall off with the square has a brightness, without the division by pi.
  if (!light.flag("bUseInverseSquaredFalloff", true)) return intensity * std::numbers::pi_v<float>;
  if (units == "Lumens") return intensity / (2 * std::numbers::pi_v<float> * (1 - std::cos(outerAngle)));
  return units == "Unitless" ? intensity / kUnitlessPerCandela : units == "EV" ? std::exp2(intensity) : intensity;
}

}  // namespace

const Properties& Layers::with(std::string_view name) const {
  const auto found = std::ranges::find_if(objects, [&](const Object& object) { return object.properties.has(name); });
  return (found == objects.end() ? objects[0] : *found).properties;
}

Properties Layers::with(std::string_view name, std::string_view member) const {
  for (const Object& object : objects) {
    if (Properties child = object.properties.child(name); child.has(member)) return child;
  }
  return Properties(objects[0].properties.package());
}

std::vector<Placement> readInstances(const Layers& component) {
  for (const Object& object : component.objects) {
    Archive in = object.rest;
    const Versions& versions = in.package().versions;
    if (versions.hasModifiedMembers()) in.items(12 + sizeof(Guid));
    if (versions.hasBoundsFlag() &&
        (component.flag("bComputeBoundsOnceForGame") || component.flag("bComputedBoundsOnceForGame")))
      in.skip(4);
    skipPaint(in);
    in.skip(4 * versions.hasPaintTextureFlag() + 4 * versions.hasInstancesCookedFlag());
    if (versions.hasOwnInstancesFlag() && !in.flag()) continue;

    // Before 4.19 the place in the lightmap follows the matrix.
    const size_t stride = in.read<uint32_t>();
    if (stride != 64 && stride != 80 && stride != 128) throw damaged("its instances have an unexpected size");
    std::vector<Placement> instances;
    for (size_t left = in.count(stride); left > 0; --left) {
      ByteReader row(in.take(stride), "unreal");
      instances.push_back(placementOf(stride == 128 ? row.read<glm::dmat4>() : glm::dmat4(row.read<glm::mat4>())));
    }
    return instances;
  }
  return {};
}

Light readLight(const Layers& component, std::string_view type) {
  constexpr std::array<uint8_t, 4> kWhite{255, 255, 255, 255};
  Light light;
  light.color = fromSrgb(component.with("LightColor").value("LightColor", kWhite));
  if (type == "DirectionalLightComponent") {
    light.type = Light::Type::Directional;
    light.intensity = component.number("Intensity", 10);
  } else {
    light.type = type == "SpotLightComponent" ? Light::Type::Spot : Light::Type::Point;
    const float outer = std::clamp(component.number("OuterConeAngle", 44), 1.0f, 89.0f);
    light.outerConeAngle = glm::radians(outer);
    light.innerConeAngle = glm::radians(std::clamp(component.number("InnerConeAngle", 0), 0.0f, outer - 0.1f));
    light.intensity =
        candelasOf(component, light.type == Light::Type::Spot ? light.outerConeAngle : std::numbers::pi_v<float>);
    light.range = std::max(static_cast<float>(component.number("AttenuationRadius", 1000) * kMetresPerUnit), 0.0f);
  }
  requireFinite(bytesOf(std::array{light.intensity, light.range, light.innerConeAngle, light.outerConeAngle}),
                "a light's setting");
  light.intensity = std::max(light.intensity, 0.0f);
  return light;
}

}  // namespace smelt::unreal
