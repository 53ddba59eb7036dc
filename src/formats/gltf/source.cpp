#include "formats/gltf/source.h"

#include <fmt/core.h>
#include <meshoptimizer.h>

#include "core/encoding.h"
#include "core/json.h"
#include "core/limits.h"
#include "core/text.h"
#include "formats/gltf/glb.h"
#include "formats/gltf/vertex_codec.h"

namespace smelt::gltf {
namespace {

size_t indexInto(const std::vector<Object>& list, const Object& user, std::string_view key) {
  const size_t index = user.whole(key);
  if (index >= list.size())
    user.reject(key, fmt::format("is {}, which is out of range: there are {}", index, list.size()));
  return index;
}

Object meshoptOf(const Object& view) {
  const Object ratified = view.extension("KHR_meshopt_compression");
  return ratified ? ratified : view.extension("EXT_meshopt_compression");
}

void unfilter(const Object& compression, Bytes& bytes, size_t count, size_t stride) {
  const std::string_view filter = compression.text("filter");
  if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "EXPONENTIAL" && stride % 4 == 0) {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (filter == "COLOR" && (stride == 4 || stride == 8)) {
    undoColorFilter(bytes, stride);
  } else if (!filter.empty() && filter != "NONE") {
    compression.reject("filter", fmt::format("is {}, which smelt cannot decode at a stride of {}", filter, stride));
  }
}

}  // namespace

Source::Source(ByteView bytes, const Path& path, Files& files, Report& report)
    : folder_(path.parent()), files_(files), report_(report) {
  Chunks chunks{asText(bytes)};
  if (chunks.json.starts_with("glTF")) chunks = splitGlb(bytes, report);
  if (extensionOf(path) != ".gltf" && !asText(bytes).starts_with("glTF") &&
      !trimmed(chunks.json, "\xEF\xBB\xBF \t\r\n").starts_with('{')) {
    throw Error("gltf.not-gltf",
                bytes.empty() ? "the file is empty" : "this is not a glTF file, whatever its name says",
                "It may be damaged, or a download that failed. Copy or export it again.");
  }
  binaryChunk_ = chunks.binary;
  json_ = std::make_unique<Json>(parseJson(chunks.json));
  root_ = Object(json_.get(), "");
  if (const std::string_view version = root_.object("asset").text("version"); !version.starts_with('2')) {
    throw Error("gltf.version",
                version.empty() ? "is not glTF: it has no asset.version"
                                : fmt::format("is glTF {}, and smelt reads 2.0", version),
                "Export it as glTF 2.0.");
  }
  buffers_ = root_.objects("buffers");
  views_ = root_.objects("bufferViews");
  accessors_ = root_.objects("accessors");
  bufferBytes_.resize(buffers_.size());
  decompressed_.resize(views_.size());
}

Source::~Source() = default;

void Source::spend(size_t count, size_t size) {
  if (count > (limits::kModelBytes - spent_) / size) {
    throw Error("gltf.too-large",
                fmt::format("its data would take over the limit of {} GiB", limits::kModelBytes >> 30));
  }
  spent_ += count * size;
}

const Object& Source::accessor(const Object& user, std::string_view key) const {
  return accessors_[indexInto(accessors_, user, key)];
}

SharedBytes Source::fetch(const Object& user) {
  const std::string_view uri = user.text("uri");
  if (uri.starts_with("data:")) {
    const size_t comma = uri.find(',');
    if (comma == uri.npos) user.reject("uri", "is a data URI without data");
    if (!uri.substr(0, comma).ends_with(";base64")) return share(copyOf(asBytes(unescapeUri(uri.substr(comma + 1)))));
    std::optional<Bytes> bytes = decodeBase64(uri.substr(comma + 1));
    if (!bytes) user.reject("uri", "is not valid base64");
    return share(std::move(*bytes));
  }
  std::string relative = unescapeUri(uri);
  relative = withForwardSlashes(relative);
  if (uri.find("://") != uri.npos || !files_.allows(folder_ / relative)) {
    throw Error("gltf.uri-outside", fmt::format("{}.uri is \"{}\", which leaves the project", user.place(), uri),
                "Put that file beside the model, and refer to it by a relative path.");
  }
  // Exporters that do not escape names leave percent signs that only look like escapes.
  std::optional<Path> path = files_.find(folder_, relative);
  if (!path && relative != uri) path = files_.find(folder_, uri);
  if (!path) return nullptr;
  SharedBytes bytes = files_.read(*path);
  spend(bytes->size(), 1);
  return bytes;
}

ByteView Source::slice(const Object& view) {
  const size_t index = indexInto(buffers_, view, "buffer");
  const Object& buffer = buffers_[index];
  if (buffer.has("uri") && !bufferBytes_[index]) {
    bufferBytes_[index] = fetch(buffer);
    if (!bufferBytes_[index]) {
      throw Error("gltf.buffer-missing",
                  fmt::format("its data file \"{}\" is missing", unescapeUri(buffer.text("uri"))),
                  "Copy that file along with the .gltf.");
    }
  }
  if (!bufferBytes_[index] && !binaryChunk_) buffer.reject("uri", "is missing, and the file has no binary chunk");
  const ByteView bytes = bufferBytes_[index] ? ByteView(*bufferBytes_[index]) : *binaryChunk_;
  const size_t offset = view.whole("byteOffset", 0);
  const size_t length = view.whole("byteLength");
  if (offset + length > bytes.size()) {
    throw Error("gltf.truncated",
                fmt::format("{} ends at byte {}, but its buffer has {}", view.place(), offset + length, bytes.size()),
                "The data is cut short or damaged. Copy or export it again.");
  }
  return bytes.subspan(offset, length);
}

Bytes Source::decompress(const Object& compression) {
  const ByteView packed = slice(compression);
  const size_t count = compression.whole("count");
  const size_t stride = compression.whole("byteStride");
  const std::string_view mode = compression.text("mode");
  const bool attributes = mode == "ATTRIBUTES" && stride && stride % 4 == 0 && stride <= 256;
  const bool indices = (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) && (stride == 2 || stride == 4);
  if (!attributes && !indices) compression.reject("mode", "does not fit the count and stride");
  // Version 0 spends at least 2 bits on 16 bytes, and version 1 on 256.
  const size_t bestRatio = attributes && !packed.empty() && packed[0] % 2 ? 1024 : 64;
  if (count / bestRatio > packed.size() / stride) compression.reject("count", "is more than the data can hold");
  spend(count, stride);
  std::optional<Bytes> decoded = attributes ? decodeAttributes(packed, count, stride) : Bytes(count * stride);
  using Decoder = int (*)(void*, size_t, size_t, const unsigned char*, size_t);
  const Decoder decode = mode == "INDICES" ? Decoder{meshopt_decodeIndexSequence} : Decoder{meshopt_decodeIndexBuffer};
  if (!decoded || (indices && decode(decoded->data(), count, stride, packed.data(), packed.size()) != 0))
    compression.reject("buffer", "holds damaged data");
  Bytes bytes = std::move(*decoded);
  unfilter(compression, bytes, count, stride);
  return bytes;
}

Source::View Source::view(const Object& user, std::string_view key) {
  const size_t index = indexInto(views_, user, key);
  const Object& view = views_[index];
  const size_t stride = view.whole("byteStride", 0);
  const Object compression = meshoptOf(view);
  if (!compression) return {slice(view), stride, false};
  if (!decompressed_[index]) decompressed_[index] = share(decompress(compression));
  return {*decompressed_[index], stride, true};
}

}  // namespace smelt::gltf
