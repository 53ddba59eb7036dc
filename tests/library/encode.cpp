// encode IN OUT: built against the installed smelt::pipeline. Fails unless every image of OUT is KTX2.
#include <algorithm>

#include <smelt/encode.h>
#include <smelt/io.h>
#include <smelt/merge.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  smelt::Report report;
  smelt::Model model = smelt::load(argv[1], report);
  smelt::resolveIds(model);
  smelt::encodeTextures(model, {.maxSize = 64}, report);
  smelt::save(model, argv[2]);
  const auto images = smelt::load(argv[2], report).images;
  const auto isKtx2 = [](const smelt::ImageFile& image) { return image.mimeType == "image/ktx2"; };
  return !images.empty() && std::ranges::all_of(images, isKtx2) ? 0 : 1;
}
