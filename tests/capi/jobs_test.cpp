#include <map>

#include <gmock/gmock.h>

#include "smelt/smelt.h"
#include "support/workspace.h"

namespace smelt {
namespace {

using testing::HasSubstr;
using JobHandle = std::unique_ptr<smelt_job, decltype(&smelt_job_free)>;

constexpr std::string_view kTriangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

JobHandle jobOf(const char* command, const std::string& options) {
  return {smelt_job_new(command, options.c_str()), smelt_job_free};
}

struct Memory {
  std::vector<std::string> read;
  std::map<std::string, size_t> written;

  void serve(smelt_job* job, std::vector<const char*> paths) {
    const auto give = [](void* self, const char* path, const void** bytes, size_t* size) {
      static_cast<Memory*>(self)->read.emplace_back(path);
      *bytes = kTriangle.data();
      *size = kTriangle.size();
      return static_cast<int>(std::string_view(path) == "lost.obj");
    };
    const auto take = [](void* self, const char* path, const void*, size_t size) {
      static_cast<Memory*>(self)->written[path] = size;
      return 0;
    };
    smelt_job_set_files(job, paths.data(), paths.size(), give, take, this);
  }
};

TEST(CApi, AJobInMemoryReadsOnlyWhatItNeeds) {
  const JobHandle job = jobOf("convert", R"({"input": "art/*.obj", "output": "out/a.glb"})");
  Memory memory;
  memory.serve(job.get(), {"art/a.obj", "other/b.obj"});
  EXPECT_EQ(smelt_job_run(job.get()), SMELT_OK) << smelt_job_report(job.get());
  EXPECT_THAT(memory.read, testing::ElementsAre("art/a.obj"));
  EXPECT_THAT(memory.written, testing::ElementsAre(testing::Key("out/a.glb")));
}

TEST(CApi, AWholeBuildRunsInMemory) {
  const JobHandle job = jobOf("build", R"({"dir": "art", "output": "site"})");
  Memory memory;
  memory.serve(job.get(), {"art/a.obj"});
  EXPECT_EQ(smelt_job_run(job.get()), SMELT_OK) << smelt_job_report(job.get());
  EXPECT_TRUE(memory.written.contains("site/assets.manifest.json"));
}

TEST(CApi, AFailedReadFailsTheJob) {
  const JobHandle job = jobOf("probe", R"({"input": "lost.obj"})");
  Memory memory;
  memory.serve(job.get(), {"lost.obj"});
  EXPECT_EQ(smelt_job_run(job.get()), SMELT_FAILED);
  EXPECT_THAT(smelt_job_report(job.get()), HasSubstr("file.read"));
}

TEST(CApi, BadUsageIsToldApart) {
  for (const auto& [command, options] : {std::pair("covert", "{}"),
                                         {"probe", "[]"},
                                         {"probe", "{"},
                                         {"serve", "{}"},
                                         {"build", R"({"watch": true})"},
                                         {"build", R"({"frozen": 1})"}})
    EXPECT_EQ(smelt_job_run(jobOf(command, options).get()), SMELT_BAD_USAGE) << command << options;
}

TEST(CApi, ACancelledBuildIsFinishedByTheNext) {
  const test::TempFolder folder;
  for (const char* name : {"a.obj", "b.obj", "c.obj"}) folder.write(name, kTriangle);
  const std::string options = R"({"jobs": 1, "dir": ")" + folder.path().text() + "\"}";
  const JobHandle job = jobOf("build", options);
  const auto cancel = [](void* self, size_t, size_t, const char*) { smelt_job_cancel(static_cast<smelt_job*>(self)); };
  smelt_job_set_progress(job.get(), cancel, job.get());
  EXPECT_EQ(smelt_job_run(job.get()), SMELT_CANCELLED);
  EXPECT_FALSE(stampOf(folder / "dist/assets.manifest.json"));
  EXPECT_EQ(smelt_job_run(jobOf("build", options).get()), SMELT_OK);
  EXPECT_THAT(folder.read("dist/assets.manifest.json"), HasSubstr("/c.obj"));
}

}  // namespace
}  // namespace smelt
