#include <gmock/gmock.h>

#include "cli/command.h"
#include "core/json.h"
#include "support/projects.h"
#include "support/shapes.h"

namespace smelt {
namespace {

using test::runSmelt;
using testing::HasSubstr;

TEST(Program, EveryCommandHasHelpWithExamples) {
  for (const cli::CommandEntry& entry : cli::commands()) {
    const test::Outcome outcome = runSmelt({std::string(entry.name), "--help"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("Examples:\n  smelt " + std::string(entry.name)));
  }
}

TEST(Program, BadUsageExitsWithTwo) {
  for (const std::vector<std::string>& words :
       std::vector<std::vector<std::string>>{{},
                                             {"melt"},
                                             {"build", "--fast"},
                                             {"build", "-j", "0"},
                                             {"cache", "burn"},
                                             {"lod", "a.glb", "--ratio", "2", "-o", "b.glb"}}) {
    EXPECT_EQ(runSmelt(words).status, 2) << testing::PrintToString(words);
  }
}

TEST(Program, ABuildRunsToTheEndAndExitsWithOneIfAnAssetFails) {
  const test::TestProject project;
  ASSERT_EQ(runSmelt({"init", project.path()}).status, 0);
  EXPECT_EQ(runSmelt({"init", project.path()}).status, 1);
  project.write("art/bad.glb", "glTF");
  project.write("art/good.png", test::patternPng(8, 1));
  const test::Outcome outcome = runSmelt({"build", project.path(), "--json"});
  const Json report = parseJson(outcome.out);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(report["ok"], false);
  EXPECT_EQ(report["built"], 1);
  EXPECT_EQ(report["failed"], 1);
  EXPECT_EQ(report["messages"][0]["file"], "bad.glb");
  EXPECT_EQ(runSmelt({"build", project.path(), "--quiet"}).out, "");
}

TEST(Program, LodKeepsTexturesAsTheyCame) {
  const test::TestProject project;
  project.save("ball.glb", test::texturedModel(test::patternPng(8, 1)));
  const Json report = parseJson(
      runSmelt({"lod", project / "ball.glb", "--ratio", "0.5", "-o", project / "dist/far.glb", "--json"}).out);
  EXPECT_EQ(report["triangles"], 112);
  EXPECT_EQ(report["stoppedBy"], "ratio");
  EXPECT_EQ(*project.shipped("/far.glb").images.at(0).bytes, test::patternPng(8, 1));
}

TEST(Program, AGltfOutputNeverReplacesAFileBesideIt) {
  const test::TestProject project;
  project.save("ball.glb", test::texturedModel(test::patternPng(8, 1)));
  project.write("dist/copy.bin", "another model's");
  ASSERT_EQ(runSmelt({"convert", project / "ball.glb", "-o", project / "dist/copy.gltf"}).status, 0);
  EXPECT_EQ(project.read("dist/copy.bin"), "another model's");
  EXPECT_EQ(triangleCount(project.shipped("/copy.gltf").meshes.at(0)), 224U);
}

}  // namespace
}  // namespace smelt
