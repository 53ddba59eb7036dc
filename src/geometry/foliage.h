#pragma once

#include <vector>

#include "model/model.h"

namespace smelt {

/// If the primitive is a cloud of small loose cards, the card of each triangle, numbered from 0; otherwise empty.
/// Its material must have alpha or be named for foliage, so that a wall of loose quads never gets holes.
std::vector<uint32_t> findFoliageCards(const Model& model, const Primitive& primitive);

/// Keeps `ratio` of the cards, evenly spread, and enlarges them to cover as much as all did, within the old bounds.
/// Collapsing a card's edges would instead cut its picture in half.
void thinFoliage(Primitive& primitive, const std::vector<uint32_t>& cardOfTriangle, double ratio);

}  // namespace smelt
