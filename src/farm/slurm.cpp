#include "farm/slurm.h"

#include <algorithm>
#include <numeric>
#include <sstream>
#include <thread>

#include <fmt/format.h>

#include "core/json.h"
#include "core/text.h"
#include "platform/file_system.h"
#include "platform/interrupts.h"
#include "platform/process.h"
#include "platform/programs.h"

namespace smelt {
namespace {

using namespace std::chrono_literals;

constexpr int kRounds = 3;
constexpr int kMaxUnansweredPolls = 10;

// SQUEUE_ and SCANCEL_ variables filter what those commands see, and could hide a live job. SBATCH_ ones are meant.
ProgramResult runSlurm(std::vector<std::string> words, std::string_view hiddenVariables = {}) {
  try {
    ProgramResult result = runProgram(std::move(words), hiddenVariables);
    for (std::string* text : {&result.out, &result.err}) *text = std::string(trimmed(*text, " \n"));
    return result;
  } catch (const Error& error) {
    throw Error("slurm.missing", error.message().text,
                "Run this on a machine that submits to a Slurm cluster, or leave out --slurm.");
  }
}

std::string replaced(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  for (const char& c : text) result += c == letter ? replacement : std::string_view(&c, 1);
  return result;
}

std::string forShell(std::string_view word) { return '\'' + replaced(word, '\'', "'\\''") + '\''; }

struct SlurmJob {
  std::string id;
  std::string cluster;  // empty for the default one

  std::vector<std::string> command(std::vector<std::string> words) const {
    if (!cluster.empty()) words.insert(words.begin() + 1, "--clusters=" + cluster);
    return words;
  }
};

std::vector<std::string> outputLines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.emplace_back(trimmed(line, " \t\r"));
  return lines;
}

// sbatch prints "id" or "id;cluster", and a site's plug-in or wrapper may print lines of its own around that.
std::optional<SlurmJob> parseSubmission(const std::string& out) {
  std::optional<SlurmJob> job;
  for (const std::string& line : outputLines(out)) {
    const size_t end = std::min(line.find_first_not_of("0123456789"), line.size());
    const bool namesCluster = end < line.size() && line[end] == ';' && line.find(' ') == line.npos;
    if (end > 0 && (end == line.size() || namesCluster))
      job = SlurmJob{line.substr(0, end), namesCluster ? line.substr(end + 1) : ""};
  }
  return job;
}

// squeue prints a state such as PENDING for each live task. Other lines, such as "CLUSTER: name", are none.
bool listsLiveTask(const std::string& out) {
  return std::ranges::any_of(outputLines(out), [](const std::string& line) {
    return !line.empty() && line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == line.npos && line[0] != '_';
  });
}

class Farm {
 public:
  Farm(const Project& project, const SlurmOptions& options)
      : options_(options),
        folder_(project.cache / "slurm" / sha256(asBytes(project.output.text())).hex(16)),
        unfinished_(options.shards) {
    std::iota(unfinished_.begin(), unfinished_.end(), 1);
    removeFolderTree(folder_);
    std::vector<std::string> words{programFile(),
                                   "build",
                                   project.root,
                                   "--json",
                                   "--output=" + project.output.text(),
                                   "--cache=" + project.cache.text(),
                                   "--profile=" + options.profile,
                                   "--remote-cache=" + (project.remote ? project.remote->url : "none")};
    if (project.remote)
      words.push_back(project.remote->readOnly ? "--remote-cache-mode=read-only" : "--remote-cache-mode=read-write");
    if (project.oodle) words.push_back("--oodle=" + absolutePath(*project.oodle).text());
    if (options.memory) words.push_back(fmt::format("--memory={}", *options.memory));
    std::ranges::transform(words, words.begin(), forShell);
    const std::string script = fmt::format(
        "#!/bin/sh\nexec {} -j \"$SLURM_CPUS_ON_NODE\" --shard \"$SLURM_ARRAY_TASK_ID/{}\" "
        ">{}/\"$SLURM_ARRAY_TASK_ID.json\"\n",
        fmt::join(words, " "), options.shards, forShell(folder_.text()));
    // The URL may hold a password.
    writeFile(folder_ / "shard.sh", ByteView());
    makePrivate(folder_);
    writeFile(folder_ / "shard.sh", asBytes(script));
  }

  void run(Report& report) {
    // Jobs outlive the program that submitted them, so it must have time to cancel them.
    const InterruptDelay delay;
    MetricList jobs;
    size_t retried = 0;
    for (int round = 0; round < kRounds && !unfinished_.empty(); ++round) {
      InterruptDelay::yield();
      retried += round ? unfinished_.size() : 0;
      const SlurmJob job = submit();
      jobs.emplace_back(job.id);
      try {
        waitFor(job);
        // Whatever hid its tasks, two jobs must never bake one shard.
        if (!unfinished_.empty()) cancel(job);
      } catch (...) {
        cancel(job);
        throw;
      }
    }
    report.set("slurm", Metrics{{"shards", options_.shards}, {"jobs", jobs}, {"retried", retried}, {"built", built_}});
    if (unfinished_.empty()) return;
    report.warn("slurm.unfinished",
                fmt::format("shards {} did not finish in {} tries, so their assets were baked here",
                            fmt::join(unfinished_, ", "), kRounds),
                fmt::format("See the logs in {}. Nodes need that folder, the project and smelt at the same paths.",
                            folder_.text()));
  }

 private:
  SlurmJob submit() const {
    std::vector<std::string> words{"sbatch", "--job-name=smelt"};
    std::istringstream extra(options_.sbatch);
    for (std::string word; extra >> word;) words.push_back(word);
    words.insert(words.end(), {"--parsable", fmt::format("--array={}", fmt::join(unfinished_, ",")),
                               "--output=" + replaced(folder_.text(), '%', "%%") + "/%a-%A.log", folder_ / "shard.sh"});
    const ProgramResult outcome = runSlurm(words);
    if (!outcome.succeeded) throw Error("slurm.refused", "the job was refused: " + outcome.err);
    if (const std::optional<SlurmJob> job = parseSubmission(outcome.out)) return *job;
    throw Error("slurm.refused", "sbatch printed no job id: " + outcome.out,
                "If it submitted a job, cancel that with `scancel --name=smelt`.");
  }

  // A shard has reached its end once its report is whole. If an asset failed, it would only fail again.
  void collect() {
    listFolder(folder_);  // makes NFS forget which names it has found missing
    std::erase_if(unfinished_, [&](int shard) {
      Json built;
      ignoringErrors([&] {
        const Json report = parseJson(asText(readFile(folder_ / fmt::format("{}.json", shard))));
        if (report.contains("built")) built = report["built"];
      });
      if (built.is_number_unsigned()) built_ += built.get<size_t>();
      return built.is_number_unsigned();
    });
  }

  static void cancel(const SlurmJob& job) { runSlurm(job.command({"scancel", job.id}), "SCANCEL_"); }

  // Also returns if the controller has stopped answering.
  void waitFor(const SlurmJob& job) {
    const auto started = std::chrono::steady_clock::now();
    for (int unanswered = 0; unanswered < kMaxUnansweredPolls;) {
      const ProgramResult queue =
          runSlurm(job.command({"squeue", "--noheader", "--array", "--format=%T", "--jobs=" + job.id}), "SQUEUE_");
      collect();
      // The controller forgets a job soon after its end.
      const bool ended =
          queue.succeeded ? !listsLiveTask(queue.out) : queue.err.find("Invalid job id") != std::string::npos;
      if (ended || unfinished_.empty()) return;
      unanswered = queue.succeeded ? 0 : unanswered + 1;
      const size_t shards = options_.shards;
      const bool runs = queue.out.find("RUNNING") != std::string::npos;
      if (options_.progress)
        options_.progress(shards - unfinished_.size(), shards,
                          fmt::format("shards of job {}, {}", job.id, runs ? "running" : "waiting"));
      // The longer a job has taken, the less often the controller is asked.
      const auto now = std::chrono::steady_clock::now();
      const auto until = now + std::clamp<std::chrono::nanoseconds>((now - started) / 10, 500ms, 15s);
      for (; std::chrono::steady_clock::now() < until; std::this_thread::sleep_for(50ms)) InterruptDelay::yield();
    }
  }

  const SlurmOptions& options_;
  Path folder_;
  std::vector<int> unfinished_;
  size_t built_ = 0;
};

}  // namespace

void bakeOnSlurm(const Project& project, const SlurmOptions& options, Report& report) {
  Farm(project, options).run(report);
}

}  // namespace smelt
