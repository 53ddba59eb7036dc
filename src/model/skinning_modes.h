#pragma once

#include <array>
#include <cstdint>

/// The custom streams that say how PMX blends each vertex's joints. Whatever ignores them blends linearly.
namespace smelt {

enum class SkinningMode : uint8_t { Bdef1, Bdef2, Bdef4, Sdef, Qdef };

constexpr const char* kSkinningModeStream = "_SKINNING";
constexpr std::array<const char*, 3> kSdefStreams{"_SDEF_C", "_SDEF_R0", "_SDEF_R1"};

}  // namespace smelt
