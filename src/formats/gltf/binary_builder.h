#pragma once

#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/json_fwd.h"
#include "formats/gltf/constants.h"
#include "formats/gltf/vertex_codec.h"
#include "platform/bytes.h"

namespace smelt::gltf {

enum class Use : uint8_t { Vertices, Triangles, Indices, Other };

/// meshopt's filters, which the data has already been through.
enum class Filter : uint8_t { None, Octahedral, Quaternion, Exponential, Color };

/// Which of meshopt's two extensions compresses the data, if any.
enum class Codec : uint8_t { None, Ext, Khr };

/// How an accessor's elements are stored.
struct Format {
  Use use = Use::Other;
  Component type = Component::F32;
  uint32_t components = 1;
  bool normalised = false;
  Filter filter = Filter::None;

  /// Vertex attributes are padded to four bytes.
  size_t stride() const { return roundUp(sizeOf(type) * components, use == Use::Vertices ? 4 : 1); }
  auto operator<=>(const Format&) const = default;
};

/// The least and greatest of each component, for the accessors that must state them.
struct Extremes {
  std::vector<float> min;
  std::vector<float> max;
};

/// Collects accessors and images, and lays them out as one buffer. Accessors of one Format share a buffer view,
/// and equal ones are stored once.
class BinaryBuilder {
 public:
  explicit BinaryBuilder(Codec codec, Effort effort = Effort::Full) : codec_(codec), effort_(effort) {}

  Codec codec() const { return codec_; }
  bool compresses() const { return codec_ != Codec::None; }
  const char* extension() const { return codec_ == Codec::Khr ? "KHR_meshopt_compression" : "EXT_meshopt_compression"; }

  /// Keeps `bytes` alive as long as the builder, for data that does not lie in the Model.
  ByteView keep(Bytes bytes) { return kept_.emplace_back(std::move(bytes)); }

  /// What is added from now on goes to a new buffer of its own, or else to the main one.
  void useBuffer(bool isSeparate) { buffer_ = isSeparate ? ++separateBuffers_ : 0; }

  /// Each returns an accessor's index. The bytes must outlive the builder.
  size_t add(const Format& format, ByteView bytes, const Extremes& extremes = {});
  /// `count` elements that are zero, but for `values` at `indices`.
  size_t addSparse(const Format& format, size_t count, ByteView indices, ByteView values, const Extremes& extremes);

  /// Returns a buffer view's index.
  size_t addImage(ByteView bytes);

  /// Writes the accessors, views and buffers into `root`, and returns the main buffer's pieces. `store` takes each
  /// separate buffer, and returns its relative path.
  std::vector<ByteView> finish(Json& root, const std::function<std::string(ByteView)>& store = {});

 private:
  struct View {
    Format format;
    bool raw = false;
    std::vector<ByteView> pieces;
    size_t size = 0;
    size_t buffer = 0;
  };
  struct Place {
    size_t view = 0;
    size_t offset = 0;
  };
  struct Accessor {
    Format format;
    size_t count = 0;
    Extremes extremes;
    ByteView bytes;  // all elements, or a sparse accessor's values
    Place place;
    bool sparse = false;
    Place sparseIndices;
  };

  Place store(const Format& format, ByteView bytes);
  std::vector<size_t> describeBuffers(Json& root, const std::vector<Bytes>& packed,
                                      const std::function<std::string(ByteView)>& store) const;
  static Json describe(const Accessor& accessor);

  Codec codec_;
  Effort effort_;
  size_t buffer_ = 0;
  size_t separateBuffers_ = 0;
  std::deque<Bytes> kept_;
  std::vector<View> views_;
  std::vector<Accessor> accessors_;
  std::map<std::pair<size_t, Format>, size_t> viewOfFormat_;
  std::unordered_multimap<size_t, size_t> accessorsByHash_;
};

}  // namespace smelt::gltf
