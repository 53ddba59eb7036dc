#include "builder/build.h"

#include "cli/command.h"
#include "cli/live_output.h"
#include "packs/unreal/options.h"
#include "server/serve.h"

namespace smelt::cli {
namespace {

constexpr size_t kRowsInText = 12;

class BuildCommand : public Command {
 public:
  Usage usage() override {
    return {
        "Bake a folder of art into a game's assets, redoing only what has changed",
        Settings{
            {.flag = "[DIR]", .field = &folder_, .help = "The project: a folder of art, with or without a smelt.json"},
            {.flag = "-o,--output DIR", .field = &options_.project.output, .help = "Where the assets go [DIR/dist]"},
            {.flag = "--profile NAME",
             .field = &options_.project.profile,
             .help = "web, mobile, small, desktop, plain, or one of smelt.json's"},
            {.flag = "--entry ASSET...",
             .field = &options_.entries,
             .help = "Ship only what these paths, globs or GUIDs reach"},
            {.flag = "--watch", .field = &watch_, .help = "Stay, and build again after each save"},
            {.flag = "--frozen", .field = &options_.project.frozen, .help = "Write nothing beside the sources"},
            {.flag = "--cache DIR", .field = &options_.project.cache, .help = "Where the cache is [DIR/.smelt]"},
            {.flag = "--memory MIB",
             .field = &options_.memory,
             .help = "The memory for all bakes at once [half of the machine's]",
             .min = 1},
            {.flag = "--explain", .field = &options_.explain, .help = "Say why each asset was baked"},
            {.flag = "--verify",
             .field = &options_.verify,
             .help = "Bake everything again, and compare with the cache"},
            {.flag = "--report OUT.html", .field = &options_.page, .help = "Write a page of what ships, largest first"},
            {.flag = "--shard I/N", .field = &shard_, .help = "Only bake share I of N, from 1, into the shared cache"},
            {.flag = "--slurm N",
             .field = &options_.slurm,
             .help = "Bake N shards on a Slurm cluster, then assemble",
             .min = 1,
             .max = kMaxShards},
            {.flag = "--sbatch OPTIONS",
             .field = &options_.sbatch,
             .help = "Further options for sbatch, in one word"}} +
            declare(options_.project.remote) + declareOodle(options_.project.oodle),
        {"smelt build", "smelt build art -o public/assets", "smelt build --frozen --json",
         "smelt build --profile plain --entry levels/one.scene.json",
         "smelt build --remote-cache s3://studio/smelt --report ships.html",
         "smelt build --slurm 16 --sbatch='-p art -c 8'"}};
  }

  void run(const Invocation& invocation, Report& report) override {
    if (watch_) return watch(invocation);
    options_.progress = invocation.progress;
    if (!invocation.given("--json") && !invocation.given("--verbose")) options_.maxListed = kRowsInText;
    if (shard_) options_.shard = parseShard(*shard_);
    buildProject(folder_, options_, report);
  }

 private:
  void watch(const Invocation& invocation) {
    if (shard_ || options_.slurm || options_.verify || options_.page)
      throw Error("usage.invalid", "--watch takes no --shard, --slurm, --verify or --report");
    LiveOutput output(invocation);
    options_.progress = output.progress();
    server::watch(folder_, options_, [&](const Report& report) { output.printBuild(report); });
  }

  bool watch_ = false;
  std::string folder_ = ".";
  std::optional<std::string> shard_;
  BuildOptions options_;
};

}  // namespace

std::unique_ptr<Command> makeBuild() { return std::make_unique<BuildCommand>(); }

}  // namespace smelt::cli
