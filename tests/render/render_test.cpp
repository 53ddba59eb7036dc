#include <random>

#include "render/canvas.h"
#include "render/filmstrip.h"
#include "support/rigs.h"

namespace smelt::test {
namespace {

constexpr uint32_t kRed = 0xFF0000FF;
constexpr uint32_t kGreen = 0x00FF00FF;

// Seen from the front: 2 m across 40 pixels, so a unit square covers pixels 10 to 29.
struct Render : testing::Test {
  Material& square(const glm::vec4& color, const Transform& local = {}) {
    addSquare(model, hang(model, "square", {}, local)).material =
        model.materials.add({.baseColor = color, .metallic = 0, .unlit = true});
    return model.materials.back();
  }
  TextureId texture(std::initializer_list<uint32_t> pixels) {
    return model.textures.add(
        {{}, model.images.add({{}, "image/png", share(pngRow(pixels))}), {.magFilter = Sampler::kNearest}});
  }
  Image draw(const DrawOptions& options = {.pixels = 40}) {
    return Renderer(model, report).draw(restPose(model), {.span = 2}, options);
  }
  uint32_t at(int x, int y = 20) { return pixelAt(draw(), x, y); }
  uint32_t background() { return at(0, 0); }

  Model model;
  Report report;
};

TEST_F(Render, TheNearerSurfaceWinsInEitherOrder) {
  square({0, 1, 0, 1}, {{-0.5, 0, -1}});
  square({1, 0, 0, 1});
  square({0, 1, 0, 1}, {{0.5, 0, -1}});
  EXPECT_EQ(at(15), kRed);
  EXPECT_EQ(at(25), kRed);
  EXPECT_EQ(at(35), kGreen);
}

TEST_F(Render, BackFacesShowOnlyIfDoubleSidedAndMirrorsAreNoBackFaces) {
  Material& material = square({1, 0, 0, 1}, {.rotation = turn(180, {0, 1, 0})});
  EXPECT_EQ(at(20), background());
  material.doubleSided = true;
  EXPECT_EQ(at(20), kRed);
  material.doubleSided = false;
  model.nodes[0].local = {.scale = {-1, 1, 1}};
  EXPECT_EQ(at(20), kRed);
}

TEST_F(Render, TexturesLieTheRightWayRoundAndMasksCut) {
  Material& material = square(glm::vec4(1));
  material.baseColorMap.texture = texture({kRed, kGreen, 0x0000FF00, kGreen});
  material.alphaMode = AlphaMode::Mask;
  EXPECT_EQ(at(12), kRed);
  EXPECT_EQ(at(17), kGreen);
  EXPECT_EQ(at(22), background());
}

TEST_F(Render, BlendingMixesInLinearLightOverWhatIsBehind) {
  square({1, 0, 0, 0.5}).alphaMode = AlphaMode::Blend;
  square({0, 1, 0, 1}, {{0, 0, -1}});
  EXPECT_EQ(at(20), 0xBCBC00FF);
}

TEST_F(Render, EdgesAreSmoothed) {
  square({0, 0, 0, 1}, {{0, 0, -1}, turn(0, {0, 0, 1}), glm::vec3(2)});
  square({1, 0, 0, 1}, {{1 / 60.0f, 0, 0}});
  EXPECT_EQ(at(30), 0x9C0000FF);  // a third of the light
}

TEST_F(Render, SurfacesAndNormalMapsThatFaceTheLightAreBrighter) {
  Material& material = square(glm::vec4(1));
  material.unlit = false;
  const uint32_t flat = at(20);
  material.normalMap.texture = texture({0x80C0E0FF, 0x8040E0FF});  // leaning up, then down
  EXPECT_GT(at(15), flat);
  EXPECT_LT(at(25), flat);
}

TEST_F(Render, SkinsMorphsBonesAndTheGroundAreDrawn) {
  model = twoBoneRig();
  model.nodes[0].local.translation.y = -2;
  model.meshes[0].primitives[0].targets = {{std::vector<glm::vec3>(4, {0.75, -0.5, 0})}};
  model.meshes[0].weights = {1};
  EXPECT_NE(at(35, 10), background());
  EXPECT_EQ(at(20, 30), background());
  const Image full = draw({.pixels = 40, .bones = true, .ground = true});
  EXPECT_NE(pixelAt(full, 20, 30), background());
  EXPECT_NE(pixelAt(full, 2, 20), background());
}

TEST_F(Render, AFilmstripHasALabelledCellForEachFrameAndFollowsTheModel) {
  square({1, 0, 0, 1});
  model.clips.add({{"run"}, {moveTrack(NodeId(0), {0, 0, 0}, {50, 0, 0})}});
  const Renderer renderer(model, report);
  const Strip strip = framesOf(renderer, model.clips[0], 3);
  EXPECT_EQ(strip[1].label, "0.50 s  run");
  const Image sheet = drawFilmstrips(std::vector{strip, strip}, View::Front, {.pixels = 64});
  ASSERT_EQ(sheet.width, 3 * 64 + 2 * 2);
  ASSERT_EQ(sheet.height, 2 * (64 + 16));
  for (int cell = 0; cell < 3; ++cell) EXPECT_EQ(pixelAt(sheet, cell * 66 + 32, 48), kRed);
  int inked = 0;
  for (int i = 0; i < 64 * 16; ++i) inked += pixelAt(sheet, i % 64, i / 64) == 0xFFFFFFFF;
  EXPECT_GT(inked, 40);
}

TEST_F(Render, AReferenceFrameInAnotherUnitDoesNotShrinkTheRest) {
  square({1, 0, 0, 1});
  Model giant = model;
  giant.nodes[0].local.scale = glm::vec3(100);
  const Renderer renderers[] = {{giant, report}, {model, report}};
  const Strip strip{{&renderers[0], restPose(giant)}, {&renderers[1], restPose(model)}};
  EXPECT_EQ(pixelAt(drawFilmstrips({&strip, 1}, View::Front, {.pixels = 64}), 66 + 10, 26), kRed);
}

TEST(Canvas, TrianglesThatShareEdgesCoverEachSampleOnce) {
  std::mt19937 random(8);
  for (int round = 0; round < 100; ++round) {
    Canvas canvas(4, {});
    const glm::vec3 hub(random() % 24 / 2.0f, random() % 24 / 2.0f, 0);
    const glm::vec3 rim[] = {{-0.5, -0.5, 0}, {12.5, -0.5, 0}, {12.5, 12.5, 0}, {-0.5, 12.5, 0}};
    int covered = 0;
    for (int k = 0; k < 4; ++k)
      canvas.fillTriangle({hub, rim[(k + k % 2) % 4], rim[(k + 1 - k % 2) % 4]}, [&](auto&&...) { ++covered; });
    ASSERT_EQ(covered, 12 * 12);
  }
}

}  // namespace
}  // namespace smelt::test
