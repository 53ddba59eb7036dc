#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <thread>
#include "core/byte_reader.h"
#include "core/encoding.h"
#include "core/files.h"
#include "core/json.h"
#include "core/report_json.h"
#include "core/settings.h"
#include "core/text.h"
#include "platform/parallel.h"
#include "support/workspace.h"

namespace smelt {
namespace {

using test::errorOf;
using testing::HasSubstr;

TEST(Hash, MatchesThePublishedVector) {
  const Digest digest = sha256(asBytes("abc"));
  EXPECT_EQ(digest.hex(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(Digest::fromHex(digest.hex()), digest);
  EXPECT_NE(sha256Of({"ab", "c"}), sha256Of({"a", "bc"}));
}

TEST(ByteReader, RefusesALyingCountBeforeItAllocates) {
  const Bytes bytes{1, 0, 0, 0, 9};
  ByteReader reader(bytes, "demo");
  EXPECT_EQ(reader.read<uint32_t>(), 1U);
  EXPECT_EQ(errorOf([&] { reader.readArray<uint64_t>(SIZE_MAX / 4); }).code, "demo.truncated");
}

TEST(Glob, StarsStayInAFolderUnlessDoubled) {
  EXPECT_TRUE(matchesGlob("ui/*.png", "ui/a.png"));
  EXPECT_FALSE(matchesGlob("ui/*.png", "ui/deep/a.png"));
  EXPECT_TRUE(matchesGlob("ui/**/*.png", "ui/a.png"));
  EXPECT_TRUE(matchesGlob("**/*.{png,jpg}", "a/b/c.jpg"));
  EXPECT_FALSE(matchesGlob("**/*.{png,jpg}", "a/b/c.tga"));
}

TEST(Encoding, UrisAndFileNamesStayText) {
  EXPECT_EQ(escapeUri("a b/ü#?.png"), "a%20b/%C3%BC%23%3F.png");
  EXPECT_EQ(unescapeUri("a%20b%2x%41"), "a b%2xA");
  EXPECT_EQ(toFileName("../a:b"), "_._a_b");
  EXPECT_EQ(decodeBase64("c21lbHQ="), copyOf(asBytes("smelt")));
  EXPECT_FALSE(decodeBase64("c2*lbHQ="));
}

TEST(Json, TakesABomAndNamesTheLineOfAFault) {
  EXPECT_EQ(parseJson("\xEF\xBB\xBF{\r\n\"a\": 1}")["a"], 1);
  EXPECT_THAT(errorOf([] { parseJson("{\n\"a\": 1,\n}"); }).text, HasSubstr("line 3"));
  EXPECT_EQ(errorOf([] { parseJson(std::string(100000, '[') + std::string(100000, ']')); }).code, "json.too-deep");
}

TEST(Report, KeepsTheOrderOfItsMetricsWhenStored) {
  Report report;
  report.set("zebra", 0.4f);
  report.append("apes", Metrics{{"z", 1}, {"a", "x\"y"}});
  report.warn("demo.code", "text");
  EXPECT_EQ(renderJson(restoreReport(storeReport(report))),
            R"({"ok":true,"zebra":0.4,"apes":[{"z":1,"a":"x\"y"}],"messages":[{"severity":"warning",)"
            R"("code":"demo.code","file":"","text":"text","advice":""}]})"
            "\n");
}

struct Demo {
  int size = 4;
  std::vector<double> steps{1};

  Settings settings() {
    return {{.name = "maxSize", .field = &size, .min = 1, .max = 8},
            {.name = "steps", .field = &steps, .choices = {"auto"}}};
  }
};

TEST(Settings, UnknownKeysWarnAndInvalidValuesFail) {
  Demo demo;
  Report report;
  applySettings(demo.settings(), parseJson(R"({"maxSize": 8.0, "steps": "auto", "maxsize": 2})"), "block", report);
  EXPECT_EQ(toText(valuesOf(demo.settings())), R"({"maxSize":8,"steps":"auto"})");
  ASSERT_EQ(report.messages().size(), 1U);
  EXPECT_EQ(report.messages()[0].advice, "Did you mean \"maxSize\"?");
  for (const char* value : {"9", "1.5", "\"4\"", "null", "1e99"}) {
    const Json object{{"maxSize", parseJson(value)}};
    EXPECT_THAT(errorOf([&] { applySettings(demo.settings(), object, "block", report); }).text,
                HasSubstr("block.maxSize"));
  }
}

TEST(Settings, TheSchemaComesFromTheDeclaration) {
  Demo demo;
  EXPECT_EQ(toText(schemaOf(demo.settings())["properties"]["maxSize"]["maximum"]), "8");
}

TEST(Files, RecordsWhatWasReadAndWhatWasMissed) {
  const test::TempFolder folder;
  folder.write("Textures/Rock.PNG", "pixels");
  Files files(folder.path());
  const std::optional<Path> found = files.find(folder.path(), "textures\\rock.png");
  ASSERT_EQ(found, folder / "Textures/Rock.PNG");
  files.read(*found);
  EXPECT_THAT(files.dependencies(),
              testing::IsSupersetOf({Dependency{Dependency::Kind::Absent, folder / "textures/rock.png"},
                                     Dependency{Dependency::Kind::Content, *found, sha256(asBytes("pixels"))}}));
}

TEST(Files, NeitherDotsNorLinksLeaveTheRoot) {
  const test::TempFolder folder;
  folder.write("outside.txt", "x");
  folder.write("project/inside.txt", "x");
  std::filesystem::create_symlink((folder / "outside.txt").text(), (folder / "project/link.txt").text());
  Files files(folder / "project");
  EXPECT_EQ(errorOf([&] { files.read(folder / "project/../outside.txt"); }).code, "file.outside-project");
  EXPECT_EQ(errorOf([&] { files.read(folder / "project/link.txt"); }).code, "file.outside-project");
  EXPECT_TRUE(files.exists(folder / "project/inside.txt"));
}

TEST(Files, CallsAnLfsPointerThat) {
  const test::TempFolder folder;
  const Path file = folder.write("a.png", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n");
  EXPECT_EQ(errorOf([&] { Files().read(file); }).code, "file.lfs-pointer");
}

TEST(Os, CreateFileNeverReplaces) {
  const test::TempFolder folder;
  EXPECT_TRUE(createFile(folder / "a", asBytes("first")));
  EXPECT_FALSE(createFile(folder / "a", asBytes("second")));
  EXPECT_EQ(folder.read("a"), "first");
  EXPECT_EQ(listFolder(folder.path()).size(), 1U);
}

TEST(Parallel, NestedLoopsCallEachIndexOnce) {
  constexpr size_t kSide = 40;
  std::vector<std::atomic<int>> calls(kSide * kSide * kSide);
  runWithThreads(6, [&] {
    parallelFor(kSide, [&](size_t x) {
      parallelFor(kSide,
                  [&](size_t y) { parallelFor(kSide, [&](size_t z) { ++calls[(x * kSide + y) * kSide + z]; }); });
    });
  });
  EXPECT_EQ(std::count(calls.begin(), calls.end(), 1), std::ssize(calls));
}

TEST(Parallel, AWaitingThreadStartsNoOuterTask) {
  thread_local bool isInTask = false;
  std::atomic<int> overlaps = 0;
  runWithThreads(4, [&] {
    parallelFor(200, [&](size_t) {
      overlaps += std::exchange(isInTask, true);
      parallelFor(8, [](size_t) { std::this_thread::yield(); });
      isInTask = false;
    });
  });
  EXPECT_EQ(overlaps, 0);
}

TEST(Parallel, TheErrorOfTheLowestIndexWins) {
  const auto failFromTen = [](size_t i) {
    if (i >= 10) throw Error("at." + std::to_string(i), "");
  };
  EXPECT_EQ(errorOf([&] { runWithThreads(8, [&] { parallelFor(1000, failFromTen); }); }).code, "at.10");
}

}  // namespace
}  // namespace smelt
