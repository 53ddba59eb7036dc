#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/unity/yaml.h"
#include "model/material.h"

/// The `.meta` file that Unity keeps beside each asset.
namespace smelt::unity {

struct HumanBone {
  std::string humanName;  // Unity's, as in "LeftUpperArm" or "Left Thumb Proximal"
  std::string boneName;   // the model's
};

/// A part of a take that Unity imports as a clip of its own.
struct ClipRange {
  std::string name;
  std::string take;
  double firstFrame = 0;
  double lastFrame = 0;
  // If not, Unity turns a humanoid's clip until the body starts facing forward, or moves it to start at the origin.
  bool keepsOrientation = true;
  bool keepsPosition = true;
  bool isMirrored = false;  // only a humanoid's can be
};

struct ModelMeta {
  std::string guid;
  std::map<std::string, Reference> materials;  // by the name of the model's material
  bool findsMaterialsByName = true;      // as old importers do; newer ones keep the model's own unless it is remapped
  bool materialsNamedByTexture = false;  // in that search
  float scale = 1;
  bool useFileScale = true;  // if not, one unit of the file is a metre
  bool bakeAxisConversion = false;
  bool addsColliders = false;
  bool preserveHierarchy = false;  // if not, a model's only top node becomes the root of its prefab
  std::vector<ClipRange> clips;
  std::vector<HumanBone> human;
  /// What each numbered object inside the model is called, by class and then by file id. Newer importers derive the
  /// ids from the names, and list few or none.
  std::map<int, std::map<int64_t, std::string>> names;
};

struct TextureMeta {
  Sampler sampler;
  bool flipGreen = false;
  bool normalsFromHeight = false;
  bool alphaFromGrey = false;
  bool ignoreAlpha = false;
};

/// The GUID in any `.meta`, in lower case; empty if it has none.
std::string guidOfMeta(ByteView bytes);

/// Throws "unity.not-model-meta" if the file belongs to another kind of asset.
ModelMeta readModelMeta(ByteView bytes);

TextureMeta readTextureMeta(ByteView bytes);

}  // namespace smelt::unity
