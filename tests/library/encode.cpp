// encode IN OUT: built against the installed smelt::pipeline. Fails unless IN has a simpler level, and every
// image of OUT is KTX2.
#include <algorithm>

#include <smelt/encode.h>
#include <smelt/io.h>
#include <smelt/lod.h>
#include <smelt/merge.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  smelt::Report report;
  smelt::Model model = smelt::load(argv[1], report);
  smelt::resolveIds(model);
  const smelt::Bytes glb = smelt::saveToMemory(model);
  const smelt::MemoryFile file{"model.glb", glb};
  const auto levels =
      smelt::makeLevelsOfDetail(smelt::loadFromMemory({&file, 1}, report), {.ratios = {1, 0.3}}, report);
  if (levels.size() != 2 || levels[1].triangles >= levels[0].triangles) return 1;
  smelt::validate(levels[1].model);
  smelt::encodeTextures(model, {.maxSize = 64}, report);
  smelt::save(model, argv[2]);
  const auto images = smelt::load(argv[2], report).images;
  const auto isKtx2 = [](const smelt::ImageFile& image) { return image.mimeType == "image/ktx2"; };
  return !images.empty() && std::ranges::all_of(images, isKtx2) ? 0 : 1;
}
