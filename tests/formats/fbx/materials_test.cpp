#include <gmock/gmock.h>

#include "formats/fbx/text_scene.h"
#include "image/codec.h"

namespace smelt::test {
namespace {

using testing::HasSubstr;

struct Painted : TextScene {
  explicit Painted(const std::string& properties = {}) : paint(material(box, properties)) { mesh(box); }

  void map(std::string_view property, const std::string& file, std::initializer_list<uint32_t> pixels) {
    folder.write("models/" + file, pngRow(pixels));
    texture(paint, property, file);
  }

  int box = node("box");
  int paint;
};

Image imageOf(const Model& model, const TextureSlot& slot) {
  return decodeImage(*model.images[model.textures.at(slot.texture.index).image].bytes);
}

TEST(FbxMaterials, PhongBecomesADielectric) {
  const Material paint =
      Painted(prop("DiffuseColor", "1,0.5,0") + prop("DiffuseFactor", "0.5") + prop("ShininessExponent", "30") +
              prop("EmissiveColor", "1,0.5,0") + prop("EmissiveFactor", "4"))
          .read()
          .materials.at(0);
  EXPECT_EQ(paint.baseColor, glm::vec4(0.5, 0.25, 0, 1));
  EXPECT_EQ(paint.metallic, 0);
  EXPECT_FLOAT_EQ(paint.roughness, 0.5);
  EXPECT_EQ(paint.emissive, glm::vec3(1, 0.5, 0));
  EXPECT_EQ(paint.emissiveStrength, 4);
  EXPECT_EQ(paint.alphaMode, AlphaMode::Opaque);
}

TEST(FbxMaterials, EachProgramsPbrShaderIsRead) {
  const std::string shaders[] = {
      prop("DiffuseColor", "1,0,0") + prop("ReflectionFactor", "0.75") + prop("Shininess", "56.25"),
      prop("Maya|baseColor", "1,0,0") + prop("Maya|metalness", "0.75") + prop("Maya|specularRoughness", "0.25"),
      prop("Maya|base_color", "1,0,0") + prop("Maya|metallic", "0.75") + prop("Maya|roughness", "0.25") +
          prop("Maya|use_color_map", "0"),
      prop("3dsMax|Parameters|base_color", "1,0,0,1") + prop("3dsMax|Parameters|metalness", "0.75") +
          prop("3dsMax|Parameters|roughness", "0.75") + prop("3dsMax|Parameters|roughness_inv", "1"),
      prop("3dsMax|Parameters|base_color", "1,0,0,1") + prop("3dsMax|Parameters|base_metalness", "0.75") +
          prop("3dsMax|Parameters|specular_roughness", "0.25"),
      prop("3dsMax|main|basecolor", "1,0,0,1") + prop("3dsMax|main|metalness", "0.75") +
          prop("3dsMax|main|roughness", "0.25") + prop("3dsMax|main|useGlossiness", "2"),
      prop("3dsMax|main|baseColor", "1,0,0,1") + prop("3dsMax|main|metalness", "0.75") +
          prop("3dsMax|main|roughness", "0.25") + prop("3dsMax|main|alphaMode", "1")};
  for (const std::string& shader : shaders) {
    Painted scene(shader);
    if (&shader == shaders) scene.creator = "Blender (stable FBX IO)";
    const Material paint = scene.read().materials.at(0);
    EXPECT_EQ(paint.baseColor, glm::vec4(1, 0, 0, 1)) << shader;
    EXPECT_FLOAT_EQ(paint.metallic, 0.75) << shader;
    EXPECT_FLOAT_EQ(paint.roughness, 0.25) << shader;
  }
}

// Where a UV of the file lands in the image, both from the bottom left.
glm::vec3 placed(const TextureSlot& slot, glm::vec2 uv) {
  const auto [offset, angle, scale] = slot.transform.value_or(UvTransform());
  uv = glm::vec2(uv.x, 1 - uv.y) * scale;
  uv = offset +
       glm::vec2(std::cos(angle) * uv.x + std::sin(angle) * uv.y, std::cos(angle) * uv.y - std::sin(angle) * uv.x);
  return {uv.x, 1 - uv.y, 0};
}

TEST(FbxMaterials, ATextureIsPlacedAboutItsPivotsAndMaySwapUAndV) {
  const std::string placement = prop("Scaling", "2,4,1") + prop("TextureScalingPivot", "0.5,0.5,0") +
                                prop("Rotation", "0,0,90") + prop("TextureRotationPivot", "1,0,0") +
                                prop("Translation", "0.25,0,0");
  for (const bool swaps : {false, true}) {
    Painted scene;
    scene.folder.write("models/a.png", pngRow({0x101010FF}));
    scene.texture(scene.paint, "DiffuseColor", "a.png", placement + prop("UVSwap", swaps ? "1" : "0"));
    // (1, 1) is scaled to (1.5, 2.5), turned to (-1.5, 0.5) and moved.
    EXPECT_TRUE(isNear(placed(scene.read().materials.at(0).baseColorMap, {1, 1}),
                       swaps ? glm::vec3(0.5, -1.25, 0) : glm::vec3(-1.25, 0.5, 0), 1e-5f));
  }
}

TEST(FbxMaterials, AnOslBitmapNamesItsFileInAParameter) {
  Painted scene;
  scene.folder.write("models/a.png", pngRow({0x101010FF}));
  scene.texture(scene.paint, "DiffuseColor", "", prop("3dsMax|UberBitmap2|Filename", "\"D:/art/a.png\""));
  EXPECT_EQ(scene.read().images.at(0).uri, "a.png");
}

TEST(FbxMaterials, StingrayPlacesItsMapsItself) {
  Painted scene(prop("Maya|use_color_map", "1") + prop("Maya|uv_scale", "2,3") + prop("Maya|uv_offset", "0.25,0.5"));
  scene.map("Maya|TEX_color_map", "a.png", {0x101010FF});
  EXPECT_TRUE(isNear(placed(scene.read().materials.at(0).baseColorMap, {1, 1}), {2.25, 3.5, 0}, 1e-5f));
}

TEST(FbxMaterials, ANormalMapOnBlackIsNoHeightMap) {
  Painted scene;
  scene.map("Bump", "baked.png", {0x000000FF, 0x000000FF, 0x000000FF, 0x8080FFFF});
  EXPECT_TRUE(scene.read().materials.at(0).normalMap.texture);
  Painted heights;
  heights.map("Bump", "heights.png", {0x000000FF, 0x808080FF});
  EXPECT_FALSE(heights.read().materials.at(0).normalMap.texture);
}

TEST(FbxMaterials, ANamedEncodingFindsATextureWhoseNameHoldsTheByteOfABackslash) {
  Painted scene;
  scene.folder.write("models/tex/表.png", pngRow({0x101010FF}));
  scene.texture(scene.paint, "DiffuseColor", "tex\\\x95\\.png");
  scene.node("\x82\xA0");
  const Model model = scene.read({.encoding = "shift_jis"});
  EXPECT_EQ(model.images.at(0).uri, "tex/表.png");
  EXPECT_EQ(model.nodes.back().name, "あ");
  EXPECT_EQ(errorOf([&] { scene.read({.encoding = "klingon"}); }).code, "text.unknown-encoding");
}

TEST(FbxMaterials, MetalAndRoughnessMapsArePackedIntoOne) {
  Painted scene(prop("Maya|specularRoughness", "0.25"));
  scene.map("Maya|specularRoughness", "rough.png", {0x101010FF, 0x202020FF});
  scene.map("Maya|metalness", "metal.png", {0xC0C0C0FF});
  const Model model = scene.read();
  EXPECT_EQ(model.images.size(), 1);
  EXPECT_EQ(pixelAt(imageOf(model, model.materials[0].metallicRoughnessMap), 1), 0xFF20C0FF);
  EXPECT_EQ(model.materials[0].roughness, 1);
  EXPECT_EQ(model.materials[0].metallic, 1);
}

TEST(FbxMaterials, AnOpacityMapGivesMaskAndAFactorBlend) {
  Painted leaf;
  leaf.map("DiffuseColor", "leaf.png", {0x00FF00FF, 0x008000FF});
  leaf.map("TransparentColor", "cut.png", {0xFFFFFFFF, 0x000000FF});
  const Model model = leaf.read();
  EXPECT_EQ(model.materials[0].alphaMode, AlphaMode::Mask);
  EXPECT_EQ(pixelAt(imageOf(model, model.materials[0].baseColorMap), 0), 0x00FF00FF);
  EXPECT_EQ(pixelAt(imageOf(model, model.materials[0].baseColorMap), 1), 0x00800000);

  const Material glass =
      Painted(prop("TransparentColor", "1,1,1") + prop("TransparencyFactor", "0.75")).read().materials[0];
  EXPECT_EQ(glass.alphaMode, AlphaMode::Blend);
  EXPECT_EQ(glass.baseColor.a, 0.25f);
}

TEST(FbxMaterials, ABumpMapIsUsedOnlyIfItHoldsNormals) {
  Painted normals;
  normals.map("Bump", "bump.png", {0x8080FFFF});
  EXPECT_TRUE(normals.read().materials[0].normalMap.texture);
  Painted heights;
  heights.map("Bump", "bump.png", {0x808080FF});
  heights.map("SpecularColor", "shine.png", {0x808080FF});
  EXPECT_FALSE(heights.read().materials[0].normalMap.texture);
  EXPECT_THAT(heights.said("material.unused-map"), testing::AllOf(HasSubstr("bump.png"), HasSubstr("SpecularColor")));
}

TEST(FbxTextures, AreFoundHoweverTheAuthorsPathDiffers) {
  for (const auto& [reference, file] : {std::pair{R"(C:\Users\Ann\art\wood.png)", "models/wood.png"},
                                        {R"(maps\Oak\WOOD.PNG)", "models/Maps/oak/wood.png"},
                                        {"/home/ann/wood.psd", "models/Textures/Wood.png"},
                                        {R"(..\..\wood.dds)", "textures/wood.png"},
                                        {R"(D:\tmp\木 目.png)", "models/scene.fbm/木 目.png"}}) {
    Painted scene;
    scene.folder.write("models/scene.fbx", "");
    scene.folder.write(file, pngRow({0x804000FF}));
    scene.texture(scene.paint, "DiffuseColor", reference);
    const Model model = scene.read();
    ASSERT_TRUE(model.materials[0].baseColorMap.texture) << reference;
    EXPECT_EQ(pixelAt(imageOf(model, model.materials[0].baseColorMap), 0), 0x804000FF);
    EXPECT_EQ(model.meshes[0].primitives[0].uvs.size(), 1);
  }
}

TEST(FbxTextures, AMissingOrBrokenOneIsNamedAndTheColourStays) {
  Painted scene(prop("DiffuseColor", "1,0,0"));
  scene.texture(scene.paint, "DiffuseColor", R"(C:\art\gone.png)");
  scene.folder.write("models/broken.png", "not an image");
  scene.texture(scene.paint, "NormalMap", "broken.png");
  EXPECT_EQ(scene.read().materials[0].baseColor, glm::vec4(1, 0, 0, 1));
  EXPECT_THAT(scene.said("texture.missing"), HasSubstr(R"(C:\art\gone.png)"));
  EXPECT_THAT(scene.said("texture.unreadable"), HasSubstr("broken.png"));
}

TEST(FbxTextures, AGitLfsPointerIsCalledThat) {
  Painted scene;
  scene.folder.write("models/wood.png",
                     "version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, 'a') + "\nsize 9\n");
  scene.texture(scene.paint, "DiffuseColor", "wood.png");
  const Message error = errorOf([&] { scene.read(); });
  EXPECT_THAT(error.text, HasSubstr("LFS"));
  EXPECT_THAT(describe(error), HasSubstr("wood.png"));
}

TEST(FbxTextures, AnEmbeddedTgaBecomesPng) {
  Painted scene;
  // One blue pixel, split over two strings.
  scene.add("Video", "", "Clip", "", R"(Content: , "AAACAAAAAAAAAAAA", "AQABABgA/wAA")",
            scene.texture(scene.paint, "DiffuseColor", "sky.tga"));
  const Model model = scene.read();
  EXPECT_EQ(model.images.at(0).mimeType, "image/png");
  EXPECT_EQ(pixelAt(imageOf(model, model.materials[0].baseColorMap), 0), 0x0000FFFF);
}

TEST(FbxTextures, EqualImagesShipOnce) {
  Painted scene(prop("EmissiveFactor", "1"));
  scene.map("DiffuseColor", "a.png", {0x112233FF});
  scene.map("EmissiveColor", "b.png", {0x112233FF});
  const Model model = scene.read();
  EXPECT_EQ(model.images.size(), 1);
  EXPECT_EQ(model.materials[0].emissiveMap.texture, model.materials[0].baseColorMap.texture);
}

TEST(FbxTextures, KeepTheirUvSetTilingAndWrap) {
  TextScene scene;
  const int box = scene.node("box");
  scene.mesh(box, kQuad + layer("UV", "AllSame", array("UV", "0,0")) +
                      layer("UV", "AllSame", "Name: \"detail\"\n" + array("UV", "0,0")));
  scene.folder.write("models/a.png", pngRow({0xFFFFFFFF}));
  scene.texture(scene.material(box, ""), "DiffuseColor", "a.png",
                prop("UVSet", "\"detail\"") + prop("Scaling", "2,3,1") + prop("Translation", "0.5,0.25,0") +
                    prop("WrapModeU", "1"));
  const Model model = scene.read();
  const TextureSlot& slot = model.materials[0].baseColorMap;
  EXPECT_EQ(slot.uvSet, 1);
  // The bottom left, (0, 1) in glTF, must land on (0.5, 1 - 0.25).
  EXPECT_EQ(slot.transform, (UvTransform{{0.5, -2.25}, 0, {2, 3}}));
  EXPECT_EQ(model.textures[0].sampler.wrapS, Sampler::Wrap::Clamp);
  EXPECT_EQ(model.textures[0].sampler.wrapT, Sampler::Wrap::Repeat);
}

TEST(FbxMaterials, ASoftOpacityMapBlendsAndAnAntiAliasedOutlineDoesNot) {
  Painted window;
  window.map("TransparentColor", "pane.png", {0xFFFFFFFF, 0x4D4D4DFF, 0x4D4D4DFF, 0x4D4D4DFF, 0xFFFFFFFF});
  EXPECT_EQ(window.read().materials[0].alphaMode, AlphaMode::Blend);
  Painted leaf;
  leaf.map("TransparentColor", "leaf.png", {0x000000FF, 0x4D4D4DFF, 0xFFFFFFFF, 0x808080FF, 0x000000FF});
  EXPECT_EQ(leaf.read().materials[0].alphaMode, AlphaMode::Mask);
}

}  // namespace
}  // namespace smelt::test
