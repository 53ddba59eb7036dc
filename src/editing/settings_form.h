#pragma once

#include "config/project.h"
#include "core/json_fwd.h"
#include "engine/asset.h"

namespace smelt {

/// The declared settings of an asset that ships as `type`: `[{title, block, fields}]`, where an empty `block` is the
/// file's top level. A field is `{name, schema}` with the file's `own` value and the `profile`'s, if they have one.
/// The schema's `default` is what the asset has without a value of its own.
/// With a `rule`, the own values are those of the rule that has this glob, of which the asset is one match.
Json settingsFormOf(const Project& project, const Source& asset, std::string_view type, const std::string& rule = {});

}  // namespace smelt
