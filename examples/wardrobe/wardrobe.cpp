// wardrobe BODY GARMENT...: tries each garment on the body, twice over, as a game's dressing room would.
#include <iostream>

#include <smelt/instance.h>
#include <smelt/io.h>
#include <smelt/outfit_cache.h>

namespace {

size_t skinAll(const smelt::Instance& character) {
  const smelt::Model& model = character.model();
  size_t count = 0;
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const smelt::MeshId mesh = model.nodes[i].mesh;
    for (size_t primitive = 0; mesh && primitive < model.meshes[mesh].primitives.size(); ++primitive) {
      count += character.vertices(smelt::NodeId(i), primitive).positions.size();
    }
  }
  return count;
}

void tryOn(std::span<char*> paths) {
  smelt::Report report;
  std::vector<smelt::SharedModel> models;
  for (const char* path : paths) models.push_back(std::make_shared<const smelt::Model>(smelt::load(path, report)));
  for (const smelt::Message& message : report.messages()) std::cerr << describe(message) << '\n';

  smelt::OutfitCache cache;
  for (int round = 0; round < 2; ++round) {
    for (size_t i = 1; i < models.size(); ++i) {
      const smelt::SharedOutfit outfit = smelt::OutfitBuilder("body", models[0]).part("top", models[i]).assemble(cache);
      smelt::Instance character(outfit->model);
      if (!models[0]->clips.empty()) character.play(models[0]->clips[0].name);
      character.update(0.25f);
      std::cout << paths[i] << ": skinned " << skinAll(character) << " vertices\n";
    }
  }
  std::cout << "builds: " << cache.stats().builds << ", hits: " << cache.stats().hits << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: wardrobe BODY GARMENT...\n";
    return 2;
  }
  try {
    tryOn({argv + 1, argv + argc});
  } catch (const smelt::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
