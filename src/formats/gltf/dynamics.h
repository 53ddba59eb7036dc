#pragma once

#include <string_view>

#include "formats/gltf/document.h"
#include "formats/gltf/object.h"

/// The extension that holds the tables of smelt/dynamics.h. docs/assembly.md describes it.
namespace smelt::gltf {

constexpr std::string_view kDynamicsExtension = "SMELT_dynamics";

void readDynamics(const Object& root, Model& model);
void writeDynamics(Document& document, Json& root);

}  // namespace smelt::gltf
