#pragma once

#include "bake/texture.h"
#include "engine/importer.h"

/// Encoding one image through the cache, for an image asset or for a model that holds it.
namespace smelt {

/// An image's bytes, in a file or in a blob of the cache.
struct ImageBytes {
  Digest digest;
  Path file;
  Blob blob;
};

struct ImageBake {
  /// A hash of the content and the settings, under which an image without a name of its own ships.
  std::string name;
  std::shared_ptr<const Json> facts;
  std::vector<Blob> blobs;  // one for each variant

  /// The variants as files. With `keepsName`, the first is at `path` itself.
  std::vector<Output> outputs(const ImportContext& context, const std::string& path, bool keepsName = false) const;
  /// The index of the variant that a glTF file can point at.
  size_t modelVariant() const;
  /// `textureType`, `texture` and `textureCache`, for the manifest.
  Json fields(TextureType type) const;
  void measure(Measures& measures) const;
};

/// As the record that `takeImageBake` reads.
void storeBakedTexture(BakedTexture texture, ActionContext& job);

std::string imageBakeName(const Digest& content, const TextureSettings& settings);

struct NamedResult {
  std::string name;
  ActionResult result;
};

/// Thread-safe, unlike `takeImageBake`, which notes the result with the asset.
NamedResult runImageBake(ImportContext& context, const ImageBytes& source, const TextureSettings& settings);
ImageBake takeImageBake(Asset& asset, NamedResult baked);

Json toJson(const ImageBake& bake);
ImageBake imageBakeOf(const Json& json);

/// In the time that it takes to encode one texel: encoding, and a little for decoding what maxSize throws away.
size_t costOfImage(int width, int height, int maxSize);

}  // namespace smelt
