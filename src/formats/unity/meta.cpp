#include "formats/unity/meta.h"

#include <charconv>

#include "core/decode_text.h"
#include "core/text.h"
#include "platform/error.h"

namespace smelt::unity {
namespace {

constexpr size_t kGuidDigits = 32;
constexpr int64_t kIdsPerClass = 100000;

template <class Number>
Number keyAsNumber(const Value& field) {
  Number number = 0;
  std::from_chars(field.key().data(), field.key().data() + field.key().size(), number);
  return number;
}

void readNames(const Value& importer, ModelMeta& meta) {
  for (const Value& field : importer["fileIDToRecycleName"].items()) {
    const auto id = keyAsNumber<int64_t>(field);
    meta.names[static_cast<int>(id / kIdsPerClass)][id] = field.text();
  }
  for (const Value& entry : importer["internalIDToNameTable"].items()) {
    for (const Value& id : entry["first"].items())
      meta.names[keyAsNumber<int>(id)][id.integer()] = entry["second"].text();
  }
}

Sampler::Wrap wrapOf(int64_t mode) {
  return mode == 1 ? Sampler::Wrap::Clamp : mode >= 2 ? Sampler::Wrap::Mirror : Sampler::Wrap::Repeat;
}

}  // namespace

// Without parsing, since finding one GUID may take reading a project's every .meta.
std::string guidOfMeta(ByteView bytes) {
  constexpr std::string_view kKey = "guid:";
  const std::string text = decodeText(bytes);
  const size_t at = text.find(kKey);
  if (at == text.npos) return {};
  const std::string_view rest = std::string_view(text).substr(at + kKey.size());
  const std::string_view guid = trimmed(rest.substr(0, rest.find('\n')), " \t\r'\"");
  return guid.size() == kGuidDigits ? toLower(guid) : "";
}

ModelMeta readModelMeta(ByteView bytes) {
  const Yaml yaml(decodeText(bytes));
  const Value importer = yaml.root()["ModelImporter"];
  if (!importer) {
    throw Error("unity.not-model-meta", "is not the .meta of a model", "Name the .meta that lies beside the FBX.");
  }
  ModelMeta meta{.guid = guidOfMeta(bytes)};
  for (const Value& entry : importer["externalObjects"].items()) {
    if (entry["first"]["type"].text().ends_with("Material") && entry["second"].reference())
      meta.materials[std::string(entry["first"]["name"].text())] = entry["second"].reference();
  }
  meta.findsMaterialsByName = !importer["materials"]["materialLocation"].flag();
  meta.materialsNamedByTexture = meta.findsMaterialsByName && importer["materials"]["materialName"].integer(-1) == 0;
  const Value meshes = importer["meshes"];
  if (const float scale = meshes["globalScale"].number(1); scale > 0) meta.scale = scale;
  meta.useFileScale = meshes["useFileScale"].flag(!meshes["globalScale"]);  // importers older than the field never did
  meta.bakeAxisConversion = meshes["bakeAxisConversion"].flag();
  meta.addsColliders = meshes["addColliders"].flag();
  meta.preserveHierarchy = meshes["preserveHierarchy"].flag();
  for (const Value& clip : importer["animations"]["clipAnimations"].items()) {
    meta.clips.push_back({std::string(clip["name"].text()), std::string(clip["takeName"].text()),
                          clip["firstFrame"].number(), clip["lastFrame"].number(),
                          clip["keepOriginalOrientation"].flag(true), clip["keepOriginalPositionXZ"].flag(true),
                          clip["mirror"].flag()});
  }
  for (const Value& bone : importer["humanDescription"]["human"].items()) {
    if (!bone["boneName"].text().empty())
      meta.human.push_back({std::string(bone["humanName"].text()), std::string(bone["boneName"].text())});
  }
  readNames(importer, meta);
  return meta;
}

TextureMeta readTextureMeta(ByteView bytes) {
  constexpr int kNormalMapType = 1;
  constexpr int kNearestMipmapNearest = 9984;
  const Yaml yaml(decodeText(bytes));
  const Value importer = yaml.root()["TextureImporter"];
  const Value settings = importer["textureSettings"];
  const bool isNormalMap = importer["textureType"].integer() == kNormalMapType;
  TextureMeta meta;
  meta.sampler.wrapS = wrapOf(settings["wrapU"].integer(settings["wrapMode"].integer()));
  meta.sampler.wrapT = wrapOf(settings["wrapV"].integer(settings["wrapMode"].integer()));
  if (settings["filterMode"].integer(-1) == 0) {
    meta.sampler.magFilter = Sampler::kNearest;
    meta.sampler.minFilter = kNearestMipmapNearest;
  }
  meta.flipGreen = isNormalMap && importer["bumpmap"]["flipGreenChannel"].flag();
  meta.normalsFromHeight = isNormalMap && importer["bumpmap"]["convertToNormalMap"].flag();
  const int64_t alphaSource = importer["alphaUsage"].integer(importer["grayScaleToAlpha"].flag() ? 2 : 1);
  meta.alphaFromGrey = alphaSource == 2;
  meta.ignoreAlpha = alphaSource == 0;
  return meta;
}

}  // namespace smelt::unity
