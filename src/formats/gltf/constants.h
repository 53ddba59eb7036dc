#pragma once

#include <array>
#include <cstdint>
#include <string_view>

/// Numbers and names that the glTF specification fixes.
namespace smelt::gltf {

constexpr uint32_t kGlbMagic = 0x46546C67;
constexpr uint32_t kJsonChunk = 0x4E4F534A;
constexpr uint32_t kBinaryChunk = 0x004E4942;

enum class Component : uint16_t { I8 = 5120, U8 = 5121, I16 = 5122, U16 = 5123, U32 = 5125, F32 = 5126 };

constexpr size_t sizeOf(Component type) { return type <= Component::U8 ? 1 : type <= Component::U16 ? 2 : 4; }

struct AccessorType {
  std::string_view name;
  uint32_t components;
};
constexpr std::array<AccessorType, 7> kAccessorTypes{
    {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}}};

// In the order of the Model's enums.
constexpr std::array<std::string_view, 3> kAlphaModes{"OPAQUE", "MASK", "BLEND"};
constexpr std::array<std::string_view, 3> kInterpolations{"LINEAR", "STEP", "CUBICSPLINE"};
constexpr std::array<std::string_view, 3> kLightTypes{"directional", "point", "spot"};
constexpr std::array<std::string_view, 4> kTrackPaths{"translation", "rotation", "scale", "weights"};

struct ImageType {
  std::string_view mimeType;
  std::string_view suffix;
  std::string_view magic;
  size_t magicAt;
  std::string_view extension;  // through which a texture must name such an image
};
constexpr std::array<ImageType, 6> kImageTypes{{
    {"image/png", ".png", "\x89PNG", 0, ""},
    {"image/jpeg", ".jpg", "\xFF\xD8\xFF", 0, ""},
    {"image/webp", ".webp", "WEBP", 8, "EXT_texture_webp"},
    {"image/ktx2", ".ktx2", "\xABKTX 20", 0, "KHR_texture_basisu"},
    {"image/avif", ".avif", "ftypavif", 4, "EXT_texture_avif"},
    {"image/vnd-ms.dds", ".dds", "DDS ", 0, "MSFT_texture_dds"},
}};

}  // namespace smelt::gltf
