#include "formats/gltf/vertex_codec.h"

#include <random>

#include <gtest/gtest.h>
#include <meshoptimizer.h>

#include "formats/gltf/write.h"
#include "support/shapes.h"

namespace smelt::gltf {
namespace {

// Each byte of an element drifts at its own pace, so that every width is called for.
Bytes driftingElements(std::mt19937& random, size_t count, size_t stride) {
  Bytes bytes(count * stride);
  for (size_t at = stride; at < bytes.size(); ++at) {
    const uint32_t pace = 1U << (at % stride + count) % 9;
    bytes[at] = static_cast<uint8_t>(bytes[at - stride] + (random() % 3 ? 0 : random() % pace));
  }
  return bytes;
}

TEST(VertexCodec, BothVersionsComeBackWholeAndTheFirstAgreesWithMeshoptimizer) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const size_t stride = round % 20 ? 4 * (1 + random() % 5) : 256;
    const size_t count = 1 + random() % 700;
    const Bytes elements = driftingElements(random, count, stride);
    EXPECT_EQ(decodeAttributes(encodeAttributes(elements, stride, 1), count, stride), elements);

    const Bytes ours = encodeAttributes(elements, stride, 0);
    Bytes decoded(elements.size());
    EXPECT_EQ(meshopt_decodeVertexBuffer(decoded.data(), count, stride, ours.data(), ours.size()), 0);
    EXPECT_EQ(decoded, elements);
    Bytes theirs(meshopt_encodeVertexBufferBound(count, stride));
    theirs.resize(meshopt_encodeVertexBuffer(theirs.data(), theirs.size(), elements.data(), count, stride));
    EXPECT_EQ(decodeAttributes(theirs, count, stride), elements);
  }
}

TEST(VertexCodec, DataThatIsCutShortOrTooLongIsRefused) {
  std::mt19937 random(2);
  const Bytes packed = encodeAttributes(driftingElements(random, 300, 8), 8, 1);
  for (size_t size = 0; size < 30; ++size) EXPECT_FALSE(decodeAttributes(ByteView(packed).first(size), 300, 8));
  EXPECT_FALSE(decodeAttributes(packed, 200, 8));
  EXPECT_FALSE(decodeAttributes(packed, 900, 8));
}

TEST(VertexCodec, ChannelsMayHoldShortDifferencesOrRotatedBits) {
  Bytes packed{0xA1, 0b10'10'11'11, 0b10'10'10'11, 0x02, 0x01, 0x30};
  packed.resize(packed.size() + 14);
  packed.insert(packed.end(), {0xFF, 0, 0, 0, 0x01, 0, 0, 0, 0x01, 0x42});
  // 255 + 0x102 / 2 is 0x180, and 1 ^ (0x30 >> 4) is 2.
  EXPECT_EQ(decodeAttributes(packed, 1, 8), Bytes({0x80, 0x01, 0, 0, 0x02, 0, 0, 0}));
}

TEST(VertexCodec, ColoursComeThroughTheirFilter) {
  Bytes sixBits{40, 10, static_cast<uint8_t>(-5), 0b111111};
  undoColorFilter(sixBits, 4);
  EXPECT_EQ(sixBits, Bytes({223, 142, 142, 255}));

  std::mt19937 random(3);
  Primitive grid = test::gridShape(9);
  std::vector<glm::vec4>& colors = grid.colors.emplace_back().values;
  for (size_t i = 0; i < 4 * grid.vertexCount(); ++i) {
    if (i % 4 == 0) colors.emplace_back();
    colors.back()[static_cast<int>(i % 4)] = static_cast<float>(random() % 8) / 7;
  }
  const Bytes glb = writeGlb(test::modelOfShape(grid), {.compress = true, .meshoptKhr = true});
  EXPECT_NE(asText(glb).find(R"("filter":"COLOR")"), std::string::npos);
  const Primitive read = test::parseGltf(glb).meshes[0].primitives[0];
  for (size_t i = 0; i < colors.size(); ++i) EXPECT_LT(glm::distance(read.colors[0].values[i], colors[i]), 1e-4f);
}

}  // namespace
}  // namespace smelt::gltf
