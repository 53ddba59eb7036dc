#pragma once

#include <optional>
#include <string>

#include "platform/bytes.h"
#include "platform/error.h"

namespace smelt::unreal {

/// The user's own Oodle library, which is proprietary and so is never shipped. Nothing is loaded until it is needed,
/// and then once for the process.
class Oodle {
 public:
  /// `place` is the library, or a folder or Unreal install that holds it. Unset, $SMELT_OODLE is that place; without
  /// it, ~/.smelt/oodle and the usual installs are tried.
  explicit Oodle(std::optional<std::string> place = std::nullopt) : place_(std::move(place)) {}

  /// The library's file, or empty if none can be loaded.
  std::string file() const;

  /// Tells the user where the library is, and how to name it.
  static std::string whereabouts();

  /// Throws "unreal.no-oodle" if there is no library.
  void require() const;

  /// Fills `raw` exactly. Throws "unreal.no-oodle" or "unreal.damaged". Thread-safe.
  void decompress(ByteView packed, std::span<uint8_t> raw) const;

 private:
  std::optional<std::string> place_;
};

constexpr std::string_view kNoOodle = "unreal.no-oodle";

}  // namespace smelt::unreal
