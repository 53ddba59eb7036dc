// bench_sharing MODEL...: the heap that 100 merges of each model with a small submodel hold, beside the model's own.
#include <malloc.h>

#include <fmt/core.h>

#include "smelt/io.h"
#include "smelt/merge.h"

namespace {

double heapMegabytes() { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) / 1e6; }

smelt::Model decal(int number) {
  smelt::Model model;
  smelt::Primitive triangle;
  triangle.indices = {0, 1, 2};
  triangle.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  model.scenes.add(
      {{}, {model.nodes.add({{fmt::format("decal{}", number)}, {}, {}, model.meshes.add({{}, {triangle}})})}});
  return model;
}

}  // namespace

int main(int count, char** arguments) try {
  fmt::print("| base | nodes | tracks | base, MB | base and 100 merges, MB | ratio |\n");
  for (int i = 1; i < count; ++i) {
    smelt::Report report;
    const double empty = heapMegabytes();
    const smelt::Model base = smelt::load(arguments[i], report);
    const double alone = heapMegabytes() - empty;
    std::vector<smelt::Model> merges;
    merges.reserve(100);
    for (int k = 0; k < 100; ++k)
      merges.push_back(smelt::mergeSubmodels({{{"base", base}, {"decal", decal(k)}}}, report));
    const double all = heapMegabytes() - empty;
    size_t tracks = 0;
    for (const smelt::Clip& clip : base.clips) tracks += clip.tracks.size();
    fmt::print("| {} | {} | {} | {:.2f} | {:.2f} | {:.2f} |\n", arguments[i], base.nodes.size(), tracks, alone, all,
               all / alone);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
