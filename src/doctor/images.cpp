#include "doctor/images.h"

#include <algorithm>

#include <fmt/core.h>

#include "bake/image_uses.h"
#include "bake/replaced_images.h"
#include "core/encoding.h"
#include "core/text.h"
#include "image/codec.h"
#include "image/pixels.h"
#include "model/references.h"
#include "platform/parallel.h"
#include "texture/decode_texture.h"

namespace smelt {
namespace {

constexpr int kHeavySide = 1024;
// A PNG with fewer bytes for each pixel, such as a palette, would gain nothing as JPEG.
constexpr double kHeavyBytesPerPixel = 0.5;
constexpr int kColorQuality = 85;
constexpr int kDataQuality = 92;

struct Diagnosis {
  ImageInfo info;
  std::optional<TextureRole> role;  // none if no material samples it
  std::string damage;
  bool rareFormat = false;
  bool oversized = false;
  bool heavy = false;

  bool isNormal() const { return role == TextureRole::Normal; }
  bool shrinks() const { return oversized && !isNormal() && info.format != ImageFormat::Ktx2; }
};

std::vector<Diagnosis> diagnose(const Model& model, int maxSize) {
  std::vector<Diagnosis> all(model.images.size());
  const std::vector<std::optional<TextureRole>> roles = imageRoles(model);
  parallelFor(all.size(), [&](size_t i) {
    const SharedBytes& bytes = model.images[i].bytes;
    Diagnosis& diagnosis = all[i] = {.role = roles[i]};
    if (!bytes || !roles[i]) return;
    try {
      const auto [format, width, height] = diagnosis.info = probeImage(*bytes);
      diagnosis.rareFormat = format != ImageFormat::Png && format != ImageFormat::Jpeg && format != ImageFormat::Ktx2;
      diagnosis.oversized = std::max(width, height) > maxSize;
      diagnosis.heavy = format == ImageFormat::Png && !diagnosis.isNormal() && std::max(width, height) >= kHeavySide &&
                        static_cast<double>(bytes->size()) > kHeavyBytesPerPixel * width * height &&
                        isOpaque(decodeImage(*bytes));
    } catch (const Error& error) {
      diagnosis.damage = error.message().text;
    }
  });
  return all;
}

Bytes encodeAgain(ByteView bytes, const Diagnosis& diagnosis, int maxSize) {
  Image image = decodeImage(bytes);
  const bool isColor = sameKind(*diagnosis.role, TextureRole::Color);
  if (diagnosis.shrinks()) {
    const double scale = static_cast<double>(maxSize) / std::max(image.width, image.height);
    const auto side = [&](int size) { return std::max(1, static_cast<int>(std::lround(size * scale))); };
    image = resized(image, side(image.width), side(image.height),
                    {.srgb = isColor, .weightByAlpha = isColor && diagnosis.role != TextureRole::Opaque});
  }
  return diagnosis.isNormal() || !isOpaque(image) ? encodePng(image)
                                                  : encodeJpeg(image, isColor ? kColorQuality : kDataQuality);
}

}  // namespace

size_t checkImages(const Model& model, int maxSize, Findings& findings) {
  const std::vector<Diagnosis> all = diagnose(model, maxSize);
  size_t gpuBytes = 0;
  for (uint32_t i = 0; i < all.size(); ++i) {
    const Diagnosis& diagnosis = all[i];
    const auto [format, width, height] = diagnosis.info;
    const ImageFile& image = model.images[i];
    const std::string place = image.name.empty() && !image.uri.empty() ? fmt::format("image \"{}\"", image.uri)
                                                                       : describe(model, {Kind::Image, i});
    gpuBytes += static_cast<size_t>(width) * height * (format == ImageFormat::Ktx2 ? 1 : 4) * 4 / 3;
    if (!diagnosis.damage.empty()) {
      findings.push_back({Severity::Warning, "doctor.texture-unreadable", place, "cannot be read: " + diagnosis.damage,
                          "The surface is drawn without it."});
    }
    if (diagnosis.rareFormat) {
      findings.push_back({Severity::Warning, "doctor.texture-format", place, fmt::format("is {}", mimeTypeOf(format)),
                          "An engine that takes only PNG, JPEG and KTX2 draws the surface without it.", "--fix"});
    }
    if (diagnosis.oversized) {
      findings.push_back({Severity::Warning, "doctor.texture-size", place,
                          fmt::format("is {} x {}, over {}", width, height, maxSize),
                          "It loads slowly and fills the GPU's memory.",
                          format == ImageFormat::Ktx2 ? ""
                          : diagnosis.isNormal()      ? "--max-size"
                                                      : "--fix"});
    }
    if (diagnosis.heavy) {
      findings.push_back({Severity::Note, "doctor.texture-weight", place,
                          fmt::format("is an opaque PNG of {}", formatBytes(static_cast<double>(image.bytes->size()))),
                          "It takes several times as long to download as a JPEG.", "--fix"});
    }
  }
  return gpuBytes;
}

size_t fixImages(Model& model, int maxSize, Report& report) {
  const std::vector<Diagnosis> all = diagnose(model, maxSize);
  std::vector<Report> reports(all.size());
  std::vector<char> changed(all.size());
  parallelFor(all.size(), [&](size_t i) {
    const Diagnosis& diagnosis = all[i];
    if (!diagnosis.rareFormat && !diagnosis.heavy && !diagnosis.shrinks()) return;
    ImageFile& image = model.images[i];
    try {
      image.bytes = share(encodeAgain(*image.bytes, diagnosis, maxSize));
    } catch (const Error& error) {
      return reports[i].warn(error.code(), fmt::format("image {} was left as it is: {}", i, error.message().text));
    }
    image.mimeType = mimeTypeOf(probeImage(*image.bytes).format);
    changed[i] = true;
  });
  for (const Report& each : reports) report.addMessages(each);
  std::set<TextureId> shrunk;
  for (size_t i = 0; i < model.textures.size(); ++i) {
    Texture& texture = model.textures[i];
    // An extension may only name an image of its own format.
    std::erase_if(texture.extensions.edit(), [&](const Extension& extension) {
      return extension.links.size() == 1 && extension.links[0].kind == Kind::Image &&
             extension.links[0].index != kNoIndex && changed[extension.links[0].index];
    });
    if (texture.image && changed[texture.image.index] && all[texture.image.index].shrinks()) shrunk.emplace(i);
  }
  dropReplacedImages(model, shrunk, {}, report);
  return std::ranges::count(changed, true);
}

MetricList dumpImages(const Model& model, const Path& folder) {
  const std::vector<std::optional<TextureRole>> roles = imageRoles(model);
  MetricList rows;
  for (size_t i = 0; i < model.images.size(); ++i) {
    const ImageFile& image = model.images[i];
    if (!image.bytes) continue;
    const std::optional<ImageFormat> format = sniffImage(*image.bytes);
    const std::string label = image.name.empty() ? Path(image.uri).stem().text() : image.name;
    Path file = folder / (toFileName(fmt::format("{:02}_{}", i, label.empty() ? "image" : label)) +
                          std::string(format ? extensionOf(*format) : ".bin"));
    // An earlier dump may have been edited.
    while (!createFile(file, *image.bytes) && readFile(file) != *image.bytes) {
      file = file.withExtension().text() + "_" + file.extension().text();
    }
    const char* role = !roles[i]                         ? "unused"
                       : roles[i] == TextureRole::Normal ? "normal"
                       : roles[i] == TextureRole::Data   ? "data"
                                                         : "color";
    Metrics row{{"file", file.text()}, {"format", image.mimeType}, {"bytes", image.bytes->size()}, {"role", role}};
    Report ignored;
    ignoringErrors([&] {
      const Image pixels = decodeTexture(*image.bytes, {}, ignored);
      row.insert(row.end(), {{"width", pixels.width}, {"height", pixels.height}, {"alpha", !isOpaque(pixels)}});
    });
    rows.emplace_back(std::move(row));
  }
  return rows;
}

}  // namespace smelt
