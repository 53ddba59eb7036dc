#pragma once

#include <string_view>

/// What a file says that the Model has no field for rides from the reader to the writer in these extensions, which
/// are never written.
namespace smelt::gltf {

/// On a pointer's track whose values are booleans or integers: the accessor's component type.
constexpr std::string_view kComponentTypeMark = "SMELT_component_type";

/// On the model: a list of the required extensions, for those that have typed fields or lie inside others.
constexpr std::string_view kRequiredMark = "SMELT_required";

}  // namespace smelt::gltf
