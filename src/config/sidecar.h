#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/document.h"
#include "core/json_fwd.h"
#include "core/report.h"
#include "core/settings.h"
#include "platform/bytes.h"

namespace smelt {

constexpr std::string_view kSidecarSuffix = ".meta.json";
// For the figures that may differ between machines.
constexpr std::string_view kLocalSidecarSuffix = ".meta.local.json";
constexpr int kSidecarVersion = 2;

/// Parses a sidecar and checks all its settings, so that applying them later cannot fail.
std::shared_ptr<const Json> readSidecar(ByteView bytes, Report& report);

/// Whether a sidecar's key holds what smelt has recorded there, and no setting.
bool isRecordKey(std::string_view key);

/// Checks the keys that a sidecar and a rule of smelt.json both have. Others warn, unless they are `alsoKnown`.
void checkSharedSettings(const Json& object, Report& report, std::vector<std::string> alsoKnown = {});

/// The setting `postprocessor`: an id, or "none".
Settings declarePostprocessor(std::string& id);
Settings declareKeepNames(bool& keepNames);

/// The text of a sidecar that holds only an id, so that every setting follows the project's defaults.
std::string newSidecar(const std::string& guid);

/// The objects that give an asset its settings, weakest first: the matching rules, then its sidecar.
struct SettingLayers {
  std::vector<const Json*> layers;
  /// Above them all, except that its `maxSize` never raises theirs, and its `lodRatios` adds no level to theirs.
  const Json* profile = nullptr;

  /// Applies each layer's object `block`, or with an empty name, the layer's own keys.
  void apply(std::string_view block, const Settings& settings) const;
  /// Whether any layer sets `key` in `block`.
  bool sets(std::string_view block, std::string_view key) const;
};

}  // namespace smelt
