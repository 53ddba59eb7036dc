#include "formats/gltf/write.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/encoding.h"
#include "core/json.h"
#include "formats/gltf/checksum.h"
#include "formats/gltf/document.h"
#include "formats/gltf/dynamics.h"
#include "formats/gltf/glb.h"
#include "formats/gltf/marks.h"
#include "formats/gltf/vertex_codec.h"
#include "formats/gltf/write_streams.h"
#include "platform/file_system.h"

namespace smelt {
namespace {

using gltf::Document;

gltf::Codec codecOf(const GltfWriteOptions& options) {
  return !options.compress ? gltf::Codec::None : options.meshoptKhr ? gltf::Codec::Khr : gltf::Codec::Ext;
}

// Writes all but the images and the binary data.
Json describeModel(Document& document) {
  const Model& model = document.model;
  Json root = document.object(model);
  root.erase("name");
  Json& asset = root["asset"] = document.object(model.asset);
  asset["version"] = "2.0";
  asset["generator"] = "smelt";
  if (!model.copyright.empty()) asset["copyright"] = model.copyright;
  gltf::writeScenes(document, root);
  gltf::writeMaterials(document, root);
  gltf::writeMeshes(document, root);
  gltf::writeClips(document, root);
  gltf::writeDynamics(document, root);
  return root;
}

std::vector<ByteView> finish(Document& document, Json& root, const GltfWriteOptions& options) {
  std::vector<ByteView> pieces = document.builder.finish(root, options.storeBuffer);
  if (root.contains("buffers") && root["buffers"].back().contains("extensions"))
    document.required.insert(document.builder.extension());
  if (const Extension* mark = document.model.extension(gltf::kRequiredMark)) {
    for (const Json& name : parseJson(mark->json)) {
      if (name.is_string() && document.used.contains(name.get<std::string>()))
        document.required.insert(name.get<std::string>());
    }
  }
  document.used.insert(document.required.begin(), document.required.end());
  if (!document.used.empty()) root["extensionsUsed"] = document.used;
  if (!document.required.empty()) root["extensionsRequired"] = document.required;
  return pieces;
}

std::string fileNameOf(const ImageFile& image, const std::string& stem, size_t index) {
  const auto type = std::ranges::find(gltf::kImageTypes, image.mimeType, &gltf::ImageType::mimeType);
  const std::string suffix =
      type == gltf::kImageTypes.end() ? toFileName("_" + extensionOf(image.uri)).substr(1) : std::string(type->suffix);
  if (!image.uri.empty()) return toFileName(Path(image.uri).stem().text()) + suffix;
  return toFileName(fmt::format("{}_{}", stem, image.name.empty() ? std::to_string(index) : image.name)) + suffix;
}

}  // namespace

Bytes writeGlb(const Model& model, const GltfWriteOptions& options) {
  Document document{model, gltf::BinaryBuilder(codecOf(options)), options.separateMeshes};
  Json root = describeModel(document);
  for (const ImageFile& image : model.images) {
    Json json = document.object(image);
    if (image.bytes) {
      json["bufferView"] = document.builder.addImage(*image.bytes);
      json["mimeType"] = image.mimeType.empty() ? "application/octet-stream" : image.mimeType;
    } else {
      json["uri"] = escapeUri(image.uri);
    }
    root["images"].push_back(std::move(json));
  }
  const std::vector<ByteView> pieces = finish(document, root, options);
  if (options.checksum) root["asset"]["generator"] = gltf::kGeneratorWithChecksum;
  Bytes glb = gltf::joinGlb(toText(root), pieces);
  if (options.checksum) gltf::fillChecksum(glb);
  return glb;
}

size_t compressedSizeOf(const Primitive& primitive) {
  gltf::BinaryBuilder builder(gltf::Codec::Ext, gltf::Effort::Trial);
  gltf::addAttributes(builder, primitive);
  gltf::addIndices(builder, primitive, {gltf::kTriangles});
  Json unused;
  Bytes bytes;
  for (const ByteView piece : builder.finish(unused)) append(bytes, piece);
  return gltf::downloadSize(bytes);
}

std::string writeGltf(const Model& model, const std::string& stem, const SideFileSink& sink,
                      const GltfWriteOptions& options) {
  Document document{model, gltf::BinaryBuilder(codecOf(options)), options.separateMeshes};
  Json root = describeModel(document);
  for (size_t i = 0; i < model.images.size(); ++i) {
    const ImageFile& image = model.images[i];
    Json json = document.object(image);
    json["uri"] = escapeUri(image.bytes ? sink(fileNameOf(image, stem, i), *image.bytes) : image.uri);
    root["images"].push_back(std::move(json));
  }
  Bytes buffer;
  for (const ByteView piece : finish(document, root, options)) append(buffer, piece);
  if (!buffer.empty()) root["buffers"][0]["uri"] = escapeUri(sink(stem + ".bin", buffer));
  return toPrettyText(root);
}

}  // namespace smelt
