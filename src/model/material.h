#pragma once

#include "smelt/material.h"

namespace smelt {

/// Calls `visit(glTF's name for the slot, slot)` for the five typed slots, used or not.
template <class SomeMaterial, class Visit>
void forEachSlot(SomeMaterial& material, Visit&& visit) {
  visit("baseColorTexture", material.baseColorMap);
  visit("metallicRoughnessTexture", material.metallicRoughnessMap);
  visit("normalTexture", material.normalMap);
  visit("occlusionTexture", material.occlusionMap);
  visit("emissiveTexture", material.emissiveMap);
}

}  // namespace smelt
