// Times outfit assembly and the cache on generated parts, beside a memcpy of the outfit's vertex and index bytes.
#include <algorithm>
#include <cstring>
#include <ctime>

#include <fmt/core.h>

#include "model/hierarchy.h"
#include "smelt/outfit_cache.h"

namespace smelt {
namespace {

// A binary tree of bones, of which the first `shared` have the body's names, and a mesh of 1.6 triangles a vertex.
SharedModel makePart(size_t vertices, size_t bones, size_t shared, size_t primitives) {
  Model model;
  Skin skin;
  for (size_t i = 0; i < bones; ++i) {
    const std::string name = fmt::format("{}_bone_{}", i < shared ? "shared" : "garment", i);
    skin.joints.push_back(model.nodes.add({{name}, {{i % 2 ? 0.1f : -0.1f, 0.1f, 0}}}));
    if (i) model.nodes[(i - 1) / 2].children.emplace_back(i);
  }
  for (const glm::mat4& rest : restMatrices(model)) skin.inverseBinds.push_back(toMatrix({-glm::vec3(rest[3])}));
  Mesh mesh;
  for (size_t p = 0; p < primitives; ++p) {
    const size_t count = vertices / primitives + (p < vertices % primitives);
    Primitive& primitive = mesh.primitives.emplace_back();
    primitive.positions.assign(count, glm::vec3(1));
    primitive.normals.assign(count, {0, 1, 0});
    primitive.uvs = {std::vector(count, glm::vec2(0))};
    primitive.influences = {{std::vector(count, glm::u16vec4(0)), std::vector(count, glm::vec4(1, 0, 0, 0))}};
    for (size_t i = 0; i < count * 8 / 5 * 3; ++i) primitive.indices.push_back((i / 5 + i % 3) % count);
    primitive.material = model.materials.add({{"material"}});
  }
  const NodeId holder = model.nodes.add({{"mesh"}, {}, {}, model.meshes.add(mesh), model.skins.add(skin)});
  model.scenes.add({{}, {NodeId(0), holder}});
  return std::make_shared<const Model>(std::move(model));
}

// The median of batch means, in microseconds of CPU time.
template <class Work>
double timeOf(int batch, Work work) {
  std::vector<double> means;
  for (int round = 0; round < 21; ++round) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < batch; ++i) work();
    means.push_back(1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / batch);
  }
  std::ranges::sort(means);
  return means[means.size() / 2];
}

void measure(const SharedModel& body, const std::vector<SharedModel>& garments) {
  std::vector<std::string> ids;
  for (size_t i = 0; i < garments.size(); ++i) ids.push_back(fmt::format("garment{}", i));
  const auto request = [&] {
    OutfitBuilder builder("body", body);
    for (size_t i = 0; i < garments.size(); ++i) builder.part(ids[i], garments[i]);
    return builder.build();
  };
  OutfitCache cache;
  const SharedOutfit outfit = cache.get(request());
  size_t bytes = 0;
  for (const Mesh& mesh : outfit->model->meshes) {
    for (const Primitive& primitive : mesh.primitives) {
      bytes += bytesOf(primitive.indices).size();
      forEachStream(primitive, [&](const auto& stream, size_t) { bytes += bytesOf(stream).size(); });
    }
  }
  const Bytes from(bytes, 1);
  Bytes to(bytes);
  void* (*volatile copy)(void*, const void*, size_t) = std::memcpy;
  const double copying = timeOf(20, [&] { copy(to.data(), from.data(), bytes); });
  const double assembling = timeOf(5, [&] { assembleOutfit(request()); });
  fmt::print("| {} | {} | {} | {:.2f} | {:.3f} | {:.3f} | {:.1f} | {:.2f} | {:.3f} |\n", garments.size(),
             cache.stats().vertices, outfit->model->nodes.size() - garments.size() - 1, bytes / 1e6, assembling / 1e3,
             copying / 1e3, assembling / copying, timeOf(2000, [&] { cache.get(request()); }),
             timeOf(20000, [&] { cache.get(outfit->request); }));
}

}  // namespace
}  // namespace smelt

int main() {
  fmt::print(
      "| garments | vertices | bones | MB | assembly, ms | memcpy, ms | ratio | request + hit, µs | hit, µs |\n");
  const smelt::SharedModel body = smelt::makePart(8345, 124, 124, 8);
  smelt::measure(body, {smelt::makePart(12914, 316, 124, 8)});
  std::vector<smelt::SharedModel> garments;
  for (int i = 0; i < 100; ++i) garments.push_back(smelt::makePart(461, 64, 7, 1));
  smelt::measure(body, garments);
}
