#include <algorithm>

#include <fmt/core.h>

#include "core/encoding.h"
#include "formats/gltf/constants.h"
#include "formats/gltf/read_parts.h"

namespace smelt::gltf {
namespace {

// The content decides, since declared types and file names are often wrong.
std::string mimeTypeOf(const ImageFile& image, std::string_view declared) {
  for (const ImageType& type : kImageTypes) {
    const bool matches = image.bytes ? image.bytes->size() > type.magicAt &&
                                           asText(*image.bytes).substr(type.magicAt).starts_with(type.magic)
                                     : extensionOf(image.uri) == type.suffix;
    if (matches) return std::string(type.mimeType);
  }
  return std::string(declared);
}

ImageFile readImage(Source& source, const Object& object) {
  ImageFile image;
  object.readElement(image);
  if (object.text("uri").empty()) {
    const ByteView bytes = source.view(object).bytes;
    source.spend(bytes.size(), 1);
    image.bytes = share(copyOf(bytes));
  } else {
    image.bytes = source.fetch(object);
    if (!object.text("uri").starts_with("data:")) image.uri = unescapeUri(object.text("uri"));
    image.uri = withForwardSlashes(image.uri);
  }
  if (!image.bytes) {
    source.report().warn("texture.missing", fmt::format("the image \"{}\" is missing", image.uri),
                         "Copy it along with the model.");
  }
  image.mimeType = mimeTypeOf(image, object.text("mimeType"));
  return image;
}

Sampler::Wrap readWrap(const Object& object, std::string_view key) {
  const size_t value = object.whole(key, static_cast<size_t>(Sampler::Wrap::Repeat));
  for (const Sampler::Wrap wrap : {Sampler::Wrap::Clamp, Sampler::Wrap::Mirror}) {
    if (value == static_cast<size_t>(wrap)) return wrap;
  }
  return Sampler::Wrap::Repeat;
}

Sampler readSampler(const Object& object) {
  Sampler sampler;
  object.readElement(sampler);
  sampler.wrapS = readWrap(object, "wrapS");
  sampler.wrapT = readWrap(object, "wrapT");
  sampler.magFilter = static_cast<uint16_t>(object.whole("magFilter", 0));
  sampler.minFilter = static_cast<uint16_t>(object.whole("minFilter", 0));
  return sampler;
}

Texture readTexture(const Object& object, const std::vector<Sampler>& samplers) {
  Texture texture;
  object.readElement(texture);
  if (const auto sampler = object.id<Sampler>("sampler")) {
    if (sampler.index >= samplers.size()) object.reject("sampler", "is out of range");
    texture.sampler = samplers[sampler.index];
  }
  // Without a fallback, the extension only says what the image's type says too, and the writer puts it back.
  texture.image = object.id<ImageFile>("source");
  for (const ImageType& type : kImageTypes) {
    if (texture.image || !object.extension(type.extension)) continue;
    texture.image = object.extension(type.extension).id<ImageFile>("source");
    texture.removeExtension(type.extension);
  }
  return texture;
}

TextureSlot readSlot(const Object& object, std::string_view strength = "") {
  TextureSlot slot;
  object.readElement(slot, {"KHR_texture_transform"});
  slot.texture = object.id<Texture>("index");
  slot.uvSet = static_cast<uint32_t>(object.whole("texCoord", 0));
  slot.strength = object.number(strength, 1);
  if (const Object transform = object.extension("KHR_texture_transform")) {
    slot.transform.emplace();
    transform.read("offset", slot.transform->offset);
    transform.read("scale", slot.transform->scale);
    slot.transform->rotation = transform.number("rotation", 0);
    slot.uvSet = static_cast<uint32_t>(transform.whole("texCoord", slot.uvSet));
  }
  return slot;
}

Material readMaterial(const Object& object, Report& report) {
  Material material;
  object.readElement(material, {"KHR_materials_unlit", "KHR_materials_emissive_strength"});
  for (Extension& extension : material.extensions) {
    for (Link& link : extension.links) link.kind = extension.name == "MSFT_lod" ? Kind::Material : link.kind;
  }
  const Object pbr = object.object("pbrMetallicRoughness");
  if (pbr.has("extras") || pbr.has("extensions")) {
    report.warn("gltf.extras-dropped", "the extras and extensions of " + pbr.place() + " were dropped");
  }
  pbr.read("baseColorFactor", material.baseColor);
  material.metallic = pbr.number("metallicFactor", 1);
  material.roughness = pbr.number("roughnessFactor", 1);
  material.baseColorMap = readSlot(pbr.object("baseColorTexture"));
  material.metallicRoughnessMap = readSlot(pbr.object("metallicRoughnessTexture"));
  material.normalMap = readSlot(object.object("normalTexture"), "scale");
  material.occlusionMap = readSlot(object.object("occlusionTexture"), "strength");
  material.emissiveMap = readSlot(object.object("emissiveTexture"));
  object.read("emissiveFactor", material.emissive);
  material.emissiveStrength = object.extension("KHR_materials_emissive_strength").number("emissiveStrength", 1);
  material.alphaMode = static_cast<AlphaMode>(object.choice("alphaMode", kAlphaModes));
  material.alphaCutoff = object.number("alphaCutoff", material.alphaCutoff);
  material.doubleSided = object.flag("doubleSided");
  material.unlit = static_cast<bool>(object.extension("KHR_materials_unlit"));
  return material;
}

}  // namespace

void readMaterials(Source& source, Model& model) {
  const Object& root = source.root();
  std::vector<Sampler> samplers;
  for (const Object& object : root.objects("samplers")) samplers.push_back(readSampler(object));
  for (const Object& object : root.objects("images")) model.images.add(readImage(source, object));
  for (const Object& object : root.objects("textures")) model.textures.add(readTexture(object, samplers));
  for (const Object& object : root.objects("materials")) model.materials.add(readMaterial(object, source.report()));
}

}  // namespace smelt::gltf
