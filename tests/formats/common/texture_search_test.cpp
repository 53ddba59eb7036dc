#include "formats/common/texture_search.h"

#include <gtest/gtest.h>

#include "support/workspace.h"

namespace smelt::test {
namespace {

std::string uriOf(const std::vector<std::string>& images, std::string_view reference) {
  const TempFolder folder;
  folder.write("Assets/Pack/Models/Weapons/axe.fbx", "model");
  for (const std::string& image : images) folder.write(image, "image");
  Files files(folder.path());
  const auto found = TextureSearch(files, folder / "Assets/Pack/Models/Weapons/axe.fbx").find(reference);
  return found ? found->uri : "";
}

TEST(TextureSearch, FollowsTheEndOfTheAuthorsPathFromAFolderAbove) {
  EXPECT_EQ(uriOf({"Assets/Other/Art/steel.png"}, R"(E:\My game\assets\Other\Art\Steel.png)"),
            "../../../Other/Art/steel.png");
}

TEST(TextureSearch, FindsANameAnywhereInTheProjectIfItIsUnique) {
  const char* reference = R"(E:\My game\steel.png)";
  EXPECT_EQ(uriOf({"Art/Metals/Steel.png", "Art/steel.psd"}, reference), "../../../../Art/Metals/Steel.png");
  EXPECT_EQ(uriOf({"Art/Metals/steel.png", "Art/Icons/steel.png"}, reference), "");
  EXPECT_EQ(uriOf({"out/assets.manifest.json", "out/steel.png", "Library/steel.png"}, reference), "");
  EXPECT_EQ(uriOf({"dist/steel.png"}, reference), "");
}

TEST(TextureSearch, FindsTheNameBelowThePacksFolderForTextures) {
  EXPECT_EQ(uriOf({"Assets/Pack/Textures/Metal/steel.png"}, R"(..\..\Working\steel.psd)"),
            "../../Textures/Metal/steel.png");
}

TEST(TextureSearch, TakesOneOfSeveralNamesakesOnlyIfItsFolderTells) {
  const std::vector<std::string> images{"Assets/Pack/Textures/Axe/diffuse.png", "Assets/Pack/Textures/Bow/diffuse.png"};
  EXPECT_EQ(uriOf(images, "C:/work/bow/diffuse.png"), "../../Textures/Bow/diffuse.png");
  EXPECT_EQ(uriOf(images, "C:/work/diffuse.png"), "");
}

TEST(TextureSearch, PrefersATextureNearTheModel) {
  EXPECT_EQ(uriOf({"Assets/Pack/Models/Weapons/steel.tga", "Assets/Pack/Textures/steel.png"}, "Textures/steel.png"),
            "steel.tga");
}

}  // namespace
}  // namespace smelt::test
