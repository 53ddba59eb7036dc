#pragma once

#include <string>

#include "model/model.h"

namespace smelt {

constexpr const char* kUniqueIdExtension = "ASOBO_unique_id";

/// The `id` of that extension, or empty.
std::string idIn(const Element& element, std::string_view extension = kUniqueIdExtension);

/// The node's unique id, else its name.
std::string uniqueIdOf(const Node& node);

/// An empty id removes the extension.
void setUniqueId(Element& element, const std::string& id);

}  // namespace smelt
