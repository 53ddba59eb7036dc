#pragma once

/// For each kind of bake, a digest of the code and the library versions that shape its results. The build system
/// derives them; see cmake/CodeDigests.cmake.
namespace smelt {

extern const char kTextureCode[];
extern const char kAtlasCode[];
extern const char kModelReadCode[];
extern const char kLevelsCode[];
extern const char kUnrealCode[];
extern const char kAudioCode[];
extern const char kFontCode[];
extern const char kSkyCode[];
extern const char kScriptCode[];
extern const char kDataCode[];

}  // namespace smelt
