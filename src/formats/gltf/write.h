#pragma once

#include <functional>
#include <set>
#include <string>

#include "model/model.h"
#include "platform/bytes.h"

namespace smelt {

struct GltfWriteOptions {
  /// Applies EXT_meshopt_compression. Normals, tangents, colours and rotations are quantised. All else stays exact, and
  /// shrinks most once bake/packing.h has rounded it.
  bool compress = false;
  /// Compresses with KHR_meshopt_compression instead, which is smaller, and which only recent loaders read.
  bool meshoptKhr = false;
  /// These meshes each get a buffer of their own, which `storeBuffer` stores, returning its relative path.
  std::set<MeshId> separateMeshes = {};
  std::function<std::string(ByteView)> storeBuffer = {};
  /// Gives a GLB the checksum of checksum.h.
  bool checksum = false;
};

/// Embeds every image that has bytes, and refers to the others by URI.
Bytes writeGlb(const Model& model, const GltfWriteOptions& options = {});

/// About how many bytes the compressed vertices and indices of a primitive add to a download.
size_t compressedSizeOf(const Primitive& primitive);

/// Stores a file beside a .gltf. It gets a wished-for name, and returns the relative path that it used.
using SideFileSink = std::function<std::string(const std::string& name, ByteView bytes)>;

/// Returns the JSON, and hands the buffer (`<stem>.bin`) and the images to `sink`.
std::string writeGltf(const Model& model, const std::string& stem, const SideFileSink& sink,
                      const GltfWriteOptions& options = {});

}  // namespace smelt
