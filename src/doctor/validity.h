#pragma once

#include <map>
#include <string_view>

#include "doctor/finding.h"
#include "model/model.h"

/// What glTF forbids, exporters write all the same, and loaders each forgive in a way of their own.
namespace smelt {

/// Returns how many there were of each kind of fault. Weights and values that are not numbers have fixes of their own.
std::map<std::string_view, size_t> mendInvalid(Model& model);

void checkValidity(const Model& model, Findings& findings);

/// All that a file needs to pass the validator, with one note of what was mended.
void mendToShip(Model& model, Report& report);

}  // namespace smelt
