// skinned_vertices MODEL CLIP SECONDS: prints each vertex as Instance skins it, a line for each primitive of each
// skinned node. tests/web/characters.test.mjs compares that with a GPU.
#include <cstdlib>
#include <iostream>

#include "smelt/error.h"
#include "smelt/instance.h"
#include "smelt/io.h"

int main(int count, char** arguments) try {
  if (count != 4) return 2;
  smelt::Report report;
  smelt::Instance instance(std::make_shared<const smelt::Model>(smelt::load(arguments[1], report)));
  instance.play(arguments[2]);
  instance.update(std::strtof(arguments[3], nullptr));
  const smelt::Model& model = instance.model();
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    for (size_t p = 0; model.nodes[i].skin && p < model.meshes[model.nodes[i].mesh].primitives.size(); ++p) {
      std::cout << model.nodes[i].mesh.index << ' ' << p;
      for (const glm::vec3& place : instance.vertices(smelt::NodeId(i), p).positions)
        std::cout << ' ' << place.x << ' ' << place.y << ' ' << place.z;
      std::cout << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
