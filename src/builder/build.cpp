#include "builder/build.h"

#include <fmt/format.h>

#include "builder/entries.h"
#include "farm/slurm.h"
#include "importers/registry.h"
#include "platform/process.h"
#include "reports/budgets.h"
#include "reports/build_summary.h"
#include "reports/explain.h"
#include "reports/size_report.h"

namespace smelt {
namespace {

void checkOptions(const Project& project, const BuildOptions& options) {
  const auto refuse = [](const char* cause, const char* advice = "") { throw Error("usage.invalid", cause, advice); };
  if (options.page && !options.page->ends_with(".html")) refuse("--report must name an .html file");
  if (!options.sbatch.empty() && !options.slurm) refuse("--sbatch needs --slurm");
  if ((options.shard || options.slurm) && !options.entries.empty())
    refuse("shards bake the whole project, and cannot follow --entry", "Pass it to a build after them.");
  if (!options.shard) return;
  if (options.slurm || options.explain || options.page)
    refuse("--shard ships nothing, so it takes no --slurm, --explain or --report",
           "Pass them to the build after the shards.");
  if ((!project.remote || project.remote->readOnly) && !options.project.cache)
    refuse("--shard needs a cache that others will read", "Give a --remote-cache that it may write to, or --cache.");
}

// Among the sources, a report may replace only another report.
void checkPlaceOfPage(const Project& project, const std::string& page) {
  const Path file = realPath(page);
  if (stampOf(file) && isSourcePlace(project, file) && !isSizeReport(readFile(file)))
    throw Error("output.occupied", "is one of the sources", "Choose another name for the report.").in(page);
}

}  // namespace

EngineOptions engineOptionsOf(const BuildOptions& options) {
  return {.memory = static_cast<size_t>(std::min<uint64_t>(
              SIZE_MAX, options.memory ? uint64_t{1 << 20} * *options.memory : physicalMemory() / 2)),
          .frozen = options.project.frozen,
          .verify = options.verify,
          .keepsInputs = options.explain,
          .progress = options.progress};
}

void reportOnBuild(Engine& engine, const BuildOptions& options, Report& report) {
  summariseBuild(engine, options.maxListed, report);
  const std::vector<Budget>& budgets = engine.project().budgets;
  if (options.checksBudgets && !budgets.empty())
    checkBudgets(budgets, weigh(engine), engine.project().entries.empty(), report);
  if (options.explain) report.set("explained", explainBakes(engine.outcome()));
}

void buildProject(const Path& folder, const BuildOptions& options, Report& report) {
  Project project = openProject(folder, options.project, report);
  settleEntries(project, options.entries);
  checkOptions(project, options);
  if (options.page) checkPlaceOfPage(project, *options.page);
  EngineOptions engineOptions = engineOptionsOf(options);
  if (options.shard) return bakeShard(project, std::move(engineOptions), *options.shard, report);
  if (!project.entries.empty()) {
    engineOptions.selection = selectReached(project);
    engineOptions.selectionName = fmt::format("{}", fmt::join(project.entries, "\n"));
  }

  std::mutex mutex;
  Engine engine(project, kRegistry, std::move(engineOptions), mutex);
  engine.rescan();
  if (options.slurm && engine.scheduler().size() > 0)
    bakeOnSlurm(project, {*options.slurm, options.sbatch, options.project.profile, options.memory, options.progress},
                report);
  engine.run();
  engine.commit();
  reportOnBuild(engine, options, report);
  engine.endBaking(true)(report);
  if (!options.page) return;
  writeFile(*options.page, asBytes(renderSizeReport(project, weigh(engine), report)));
  report.set("report", *options.page);
}

}  // namespace smelt
