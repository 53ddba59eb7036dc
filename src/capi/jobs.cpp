#define SMELT_BUILDS_LIBRARY
#include <mutex>

#include "cli/request.h"
#include "core/report_json.h"
#include "core/version.h"
#include "platform/cancel.h"
#include "platform/memory_disk.h"
#include "smelt/smelt.h"

// NOLINTBEGIN(readability-identifier-naming): the names are those of the C API.
struct smelt_job {
  std::string command;
  std::string options;
  smelt_progress progress = nullptr;
  void* progressUser = nullptr;
  std::vector<std::string> paths = {};
  smelt_read read = nullptr;
  smelt_write write = nullptr;
  void* filesUser = nullptr;
  std::atomic<bool> cancelled = false;
  std::string report = {};
};

namespace smelt {
namespace {

void runJobCommand(smelt_job& job, Report& report) {
  std::mutex mutex;
  const Progress progress = [&](size_t done, size_t total, std::string_view label) {
    const std::lock_guard lock(mutex);
    if (job.progress) job.progress(job.progressUser, done, total, std::string(label).c_str());
  };
  runCancellable(job.cancelled, [&] { cli::runRequest(job.command, job.options, progress, false, report); });
}

void runJobInMemory(smelt_job& job, Report& report) {
  MemoryDisk disk;
  for (const std::string& path : job.paths) {
    disk.add(path, [&]() -> std::optional<Bytes> {
      const void* bytes = nullptr;
      size_t size = 0;
      if (!job.read || job.read(job.filesUser, path.c_str(), &bytes, &size) != 0) return std::nullopt;
      return copyOf({static_cast<const uint8_t*>(bytes), size});
    });
  }
  runOnDisk(disk, [&] { runJobCommand(job, report); });
  disk.forEachWritten([&](const std::string& path, ByteView bytes) {
    if (job.write && job.write(job.filesUser, path.c_str(), bytes.data(), bytes.size()) != 0)
      report.add({Severity::Error, "file.write", path, "cannot write: the callback refused it"});
  });
}

smelt_status runJob(smelt_job& job) {
  Report report;
  bool wasCancelled = false;
  try {
    report.attempt({}, [&] { job.read || job.write ? runJobInMemory(job, report) : runJobCommand(job, report); });
  } catch (const Cancelled&) {
    wasCancelled = true;
    report.add({Severity::Error, "system.cancelled", {}, "was cancelled"});
  }
  job.report = renderJson(report);
  return wasCancelled ? SMELT_CANCELLED : static_cast<smelt_status>(cli::exitStatusOf(report));
}

}  // namespace
}  // namespace smelt

const char* smelt_version() { return smelt::version().data(); }

smelt_job* smelt_job_new(const char* command, const char* options) try {
  return new smelt_job{command ? command : "", options ? options : "{}"};
} catch (const std::bad_alloc&) {
  return nullptr;
}

void smelt_job_free(smelt_job* job) { delete job; }

void smelt_job_set_progress(smelt_job* job, smelt_progress progress, void* user) {
  job->progress = progress;
  job->progressUser = user;
}

smelt_status smelt_job_set_files(smelt_job* job, const char* const* paths, size_t count, smelt_read read,
                                 smelt_write write, void* user) try {
  job->paths.assign(paths, paths + count);
  job->read = read;
  job->write = write;
  job->filesUser = user;
  return SMELT_OK;
} catch (const std::bad_alloc&) {
  return SMELT_FAILED;
}

smelt_status smelt_job_run(smelt_job* job) try { return smelt::runJob(*job); } catch (const std::bad_alloc&) {
  return SMELT_FAILED;
}

void smelt_job_cancel(smelt_job* job) { job->cancelled = true; }

const char* smelt_job_report(const smelt_job* job) { return job->report.c_str(); }
// NOLINTEND(readability-identifier-naming)
