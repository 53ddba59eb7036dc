#include "commands/texture.h"

#include <fmt/format.h>

#include <algorithm>

#include "bake/texture.h"
#include "bake/texture_array.h"
#include "bake/texture_levels.h"
#include "bake/texture_role.h"
#include "bake/texture_tools.h"
#include "core/files.h"
#include "io/output_file.h"
#include "texture/decode_texture.h"

namespace smelt {
namespace {

Image readInput(const Path& path, int mip, const TextureSettings& settings, Report& report) {
  return inFile(path.text(), [&] {
    const SharedBytes bytes = Files().read(path);
    if (mip == 0) {
      Report own;
      Image image = decodeForBake(*bytes, settings, own);
      report.addMessages(own, path.text());
      return image;
    }
    const Ktx2Texture texture = readKtx2(*bytes);
    if (std::cmp_greater_equal(mip, texture.levels.size())) {
      throw Error("texture.no-such-mip", fmt::format("its last mip level is {}", texture.levels.size() - 1));
    }
    return decodeLevel(texture, mip);
  });
}

/// The ORM channel of each input: by name if the names settle it, else by order.
std::vector<int> channelsOf(const std::vector<Path>& inputs) {
  std::vector<int> channels;
  for (const Path& input : inputs) {
    const auto channel = ormChannelFromName(input.filename().text());
    if (channel && std::ranges::count(channels, *channel) == 0) channels.push_back(*channel);
  }
  if (channels.size() == inputs.size()) return channels;
  if (inputs.size() == 3 && std::ranges::count(inputs, "none") < 3) return {0, 1, 2};
  throw Error("usage.invalid", "the names do not say which map is which",
              "Give three, in the order occlusion, roughness, metalness, with `none` for one that you lack.");
}

Image readSource(const TextureFileJob& job, const TextureSettings& settings, Report& report) {
  if (!job.pack) return readInput(job.inputs.front(), job.mip, settings, report);
  const std::vector<int> channels = channelsOf(job.inputs);
  std::array<std::optional<Image>, 3> maps;
  for (size_t i = 0; i < channels.size(); ++i) {
    if (job.inputs[i] != "none") maps[channels[i]] = readInput(job.inputs[i], job.mip, settings, report);
  }
  return packOrm(maps);
}

TextureSettings settingsWithRole(const TextureFileJob& job) {
  if (job.pack) return withRole(job.settings, TextureRole::Data);
  if (job.type != TextureType::Model) return withRole(job.settings, TextureRole::Auto);
  return withRoleFromName(job.settings, job.inputs.front().filename().text());
}

Bytes comparisonPng(Image source, const BakedTexture& baked) {
  TextureSettings settings = baked.settings;
  settings.mipmaps = false;
  Report repeated;
  return encodePng(comparisonOf(textureLevels(std::move(source), settings, repeated).front(),
                                decodeTexture(baked.variants.front().bytes)));
}

void requireInputsKept(const TextureFileJob& job, const Path& extraOutput) {
  const auto isSame = [&](const Path& other) { return isSameFile(other, extraOutput); };
  if (std::ranges::any_of(job.inputs, isSame) || extraOutput.normal() == job.output.normal()) {
    throw Error("usage.invalid", fmt::format("{} is named twice, and would be overwritten", extraOutput.text()));
  }
}

}  // namespace

void bakeTextureFile(const TextureFileJob& job, Report& report) {
  const TextureSettings settings = settingsWithRole(job);
  std::vector<Image> sources;
  sources.push_back(readSource(job, settings, report));
  for (size_t i = 1; job.array && i < job.inputs.size(); ++i)
    sources.push_back(readInput(job.inputs[i], job.mip, settings, report));
  Image kept = job.comparison ? sources[0] : Image();
  const std::string name = job.inputs.front().text();
  Report own;
  BakedTexture baked = inFile(name, [&] {
    return job.array ? bakeTextureArray(std::move(sources), settings, own)
                     : bakeTexture(std::move(sources[0]), settings, own);
  });
  report.addMessages(own, name);

  std::vector<std::pair<Path, ByteView>> extras;
  for (const TextureVariant& sibling : std::span(baked.variants).subspan(1)) {
    extras.emplace_back(Path(job.output).withExtension().text() + sibling.suffix(), sibling.bytes);
  }
  const Bytes comparison = job.comparison ? comparisonPng(std::move(kept), baked) : Bytes();
  if (job.comparison) extras.emplace_back(*job.comparison, comparison);
  for (const auto& [path, bytes] : extras) requireInputsKept(job, path);

  const auto replaceAt = [&](const Path& path) { return replaceFor(path == job.comparison, job.force); };
  for (const auto& [path, bytes] : extras) checkReplaceable(path, replaceAt(path));

  writeOutput(job.output, baked.variants.front().bytes, Replace::Named);
  report.append("outputs", job.output.text());
  for (const auto& [path, bytes] : extras) {
    writeOutput(path, bytes, replaceAt(path));
    report.append("outputs", path.text());
  }
  for (auto& [metricName, metric] : metricsOf(baked)) report.set(metricName, std::move(metric));
}

}  // namespace smelt
