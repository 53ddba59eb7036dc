#pragma once

#include <string>

#include "formats/fbx/document.h"

namespace smelt::fbx {

/// The properties that an artist added to the object, as the JSON of glTF `extras`. Empty if there are none.
std::string userPropertiesOf(const Document& document, const Object& object);

}  // namespace smelt::fbx
