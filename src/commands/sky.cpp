#include "commands/sky.h"

#include "core/encoding.h"
#include "core/files.h"
#include "io/output_file.h"
#include "sky/bake.h"

namespace smelt {
namespace {

// Whoever runs this command has a sky in mind, so only a panorama's absence needs explaining.
SkyLayout layoutByShape(const HdrInfo& info, const Path& file) {
  if (hasPanoramaShape(info)) return SkyLayout::Panorama;
  return info.width == info.height && !namesOfFaces(file.filename().text()).empty() ? SkyLayout::Faces
                                                                                    : SkyLayout::Cross;
}

}  // namespace

void bakeSkyFile(const SkyJob& job, Report& report) {
  SkySettings settings = job.settings;
  const Path input(job.input);
  Files files;
  Report own;
  const BakedSky sky = inFile(job.input, [&] {
    if (settings.layout == SkyLayout::Auto) settings.layout = layoutByShape(probeHdr(*files.read(input)), input);
    std::vector<HdrImage> images;
    for (const Path& file : settings.layout == SkyLayout::Faces ? findFaces(input, files) : std::vector{input})
      images.push_back(inFile(file, [&] { return decodeHdr(*files.read(file), own); }));
    return bakeSky(images, settings, job.iblOnly ? SkyParts::Lighting : SkyParts::Both);
  });
  report.addMessages(own, job.input);

  const std::string name = job.name.value_or(input.stem().text());
  const auto placeOf = [&](const SkyFile& file) {
    const std::string stem = file.isLighting ? job.iblName.value_or(name + "_ibl") : name;
    return (job.folder ? Path(*job.folder) : input.parent()) / (toFileName(stem) + ".ktx2");
  };
  if (sky.files.size() == 2 && placeOf(sky.files[0]) == placeOf(sky.files[1]))
    throw Error("usage.invalid", "--name and --ibl-name must differ");
  for (const SkyFile& file : sky.files) checkReplaceable(placeOf(file), replaceFor(false, job.force));
  size_t bytes = 0;
  for (const SkyFile& file : sky.files) {
    writeOutput(placeOf(file), file.bytes, replaceFor(false, job.force));
    report.append("outputs", placeOf(file).text());
    bytes += file.bytes.size();
  }
  report.set("bytes", bytes);
  reportSky(sky, report);
}

}  // namespace smelt
