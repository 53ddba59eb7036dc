#include "importers/texture/image_bake.h"

#include "bake/texture.h"
#include "cache/source_changed.h"
#include "core/json.h"
#include "importers/code_digests.h"

namespace smelt {
namespace {

Digest identityOf(const Digest& content, const TextureSettings& settings) {
  return sha256Of({asText(content.bytes), keyTextOf(settings)});
}

}  // namespace

void storeBakedTexture(BakedTexture texture, ActionContext& job) {
  Json& metrics = job.facts["textureCache"];
  metrics = {{"width", texture.width},
             {"height", texture.height},
             {"srcWidth", texture.srcWidth},
             {"srcHeight", texture.srcHeight},
             {"mipLevels", texture.mipLevels},
             {"contentWidth", texture.contentWidth},
             {"contentHeight", texture.contentHeight},
             {"hasAlpha", texture.hasAlpha}};
  if (!texture.why.empty()) metrics["why"] = texture.why;
  job.facts["modelVariant"] = texture.modelVariant;
  texture.settings.uastcRdoLambda =
      texture.settings.uastcRdoLambda.value_or(texture.variants[texture.modelVariant].rdoLambda);
  job.facts["texture"] = valuesOf(declare(texture.settings));
  for (const TextureVariant& variant : texture.variants) {
    job.add(variant.bytes);
    job.facts["suffixes"].push_back(variant.suffix());
    metrics["variants"].push_back(variant.name);
    metrics["variantBytes"][variant.name] = variant.bytes.size();
    metrics["variantGpuBytes"][variant.name] = variant.gpuBytes;
    metrics["variantPsnr"][variant.name] = variant.shownPsnr();
  }
  job.facts["role"] = texture.settings.role;
}

std::vector<Output> ImageBake::outputs(const ImportContext& context, const std::string& path, bool keepsName) const {
  std::vector<Output> files;
  for (const Json& suffix : facts->at("suffixes")) {
    const std::string place = keepsName && files.empty() ? path : path + suffix.get<std::string>();
    files.push_back(context.outputOf(place, blobs.at(files.size())));
  }
  return files;
}

size_t ImageBake::modelVariant() const { return facts->at("modelVariant"); }

Json ImageBake::fields(TextureType type) const {
  Json entry = *facts;
  for (const char* internal : {"suffixes", "modelVariant", "role"}) entry.erase(internal);
  entry["textureType"] = valueOf(declare(type)[0]);
  return entry;
}

void ImageBake::measure(Measures& measures) const {
  const Json& metrics = facts->at("textureCache");
  measures.noteImage(metrics.at("width"), metrics.at("height"));
}

std::string imageBakeName(const Digest& content, const TextureSettings& settings) {
  return identityOf(content, settings).hex(16);
}

NamedResult runImageBake(ImportContext& context, const ImageBytes& source, const TextureSettings& settings) {
  // The key covers the file, so it is no dependency, and is read only once.
  Bytes bytes;
  const auto memory = [&] {
    bytes = source.file.empty() ? context.load(source.blob) : readFile(source.file);
    if (sha256(bytes) != source.digest) throw sourceChangedError();
    rejectLfsPointer(bytes);
    return bytes.size() + textureBakeMemory(probeImage(bytes), settings);
  };
  const auto bake = [&](ActionContext& job) { storeBakedTexture(bakeTexture(bytes, settings, job.report), job); };
  const Digest identity = identityOf(source.digest, settings);
  return {identity.hex(16), context.run({sha256Of({kTextureCode, asText(identity.bytes)}), {}, {}, memory, bake})};
}

ImageBake takeImageBake(Asset& asset, NamedResult baked) {
  Record record = asset.take(std::move(baked.result));
  return {std::move(baked.name), std::move(record.facts), std::move(record.blobs)};
}

Json toJson(const ImageBake& bake) {
  Json blobs = Json::array();
  for (const Blob& blob : bake.blobs) blobs.push_back(Json::array({blob.digest.hex(), blob.size}));
  return Json::array({bake.name, *bake.facts, std::move(blobs)});
}

ImageBake imageBakeOf(const Json& json) {
  ImageBake bake;
  bake.name = json[0];
  bake.facts = std::make_shared<const Json>(json[1]);
  for (const Json& blob : json[2])
    bake.blobs.push_back({Digest::fromHex(blob[0].get<std::string>()).value_or(Digest()), blob[1]});
  return bake;
}

size_t costOfImage(int width, int height, int maxSize) {
  const size_t pixels = static_cast<size_t>(width) * height;
  const size_t side = std::max({width, height, maxSize});
  return pixels * maxSize / side * maxSize / side + pixels / 8;
}

}  // namespace smelt
