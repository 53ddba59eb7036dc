#pragma once

#include <optional>
#include <string_view>

#include "core/report.h"
#include "doctor/finding.h"
#include "model/model.h"

namespace smelt {

/// The longest side of what is shown, through any skin, in metres.
float longestSideOf(const Model& model);

struct UnitGuess {
  double factor = 1;
  std::string_view reason;
};

/// The slip of units that best explains an unlikely size. Empty if the size could be meant: a toy may be a few
/// centimetres long, but a rigged character is not, nor a prop that only a node scale of 0.01 makes so small.
std::optional<UnitGuess> guessUnit(const Model& model);

void checkScale(const Model& model, Findings& findings);

/// Multiplies every length. No node is added and no node's scale changes.
void bakeScale(Model& model, double factor, Report& report);

}  // namespace smelt
