#include "server/serve.h"

#include "cli/command.h"
#include "cli/live_output.h"
#include "packs/unreal/options.h"
#include "platform/process.h"

namespace smelt::cli {
namespace {

class ServeCommand : public Command {
 public:
  Usage usage() override {
    ProjectOptions& project = options_.build.project;
    return {
        "Serve a project's baked assets and the inspector, and rebake what each save affects",
        Settings{
            {.flag = "[DIR]", .field = &folder_, .help = "The project: a folder of art, with or without a smelt.json"},
            {.flag = "--port N", .field = &options_.port, .help = "0 takes a free one", .min = 0, .max = 65535},
            {.flag = "--host ADDRESS", .field = &options_.host, .help = "Any but a loopback address needs a token"},
            {.flag = "--token TEXT",
             .field = &options_.access.token,
             .help = "The secret that every request must bring [$SMELT_TOKEN]"},
            {.flag = "--allow-origin ORIGIN...",
             .field = &options_.access.origins,
             .help = "Other sites whose pages may use the server"},
            {.flag = "--profile NAME",
             .field = &project.profile,
             .help = "web, mobile, small, desktop, plain, or one of smelt.json's"},
            {.flag = "--entry ASSET...",
             .field = &options_.build.entries,
             .help = "Also serve the Unity scenes and prefabs that these reach"},
            {.flag = "--cache DIR", .field = &project.cache, .help = "Where the cache is [DIR/.smelt]"},
            {.flag = "--memory MIB",
             .field = &options_.build.memory,
             .help = "The memory for all bakes at once [half of the machine's]",
             .min = 1}} +
            declare(project.remote) + declareOodle(project.oodle),
        {"smelt serve", "smelt serve art --port 8080 --allow-origin http://localhost:3000",
         "SMELT_TOKEN=$(openssl rand -hex 16) smelt serve --host 0.0.0.0"}};
  }

  void run(const Invocation& invocation, Report&) override {
    const std::string token = environmentVariable("SMELT_TOKEN");
    if (!options_.access.token && !token.empty()) options_.access.token = token;
    LiveOutput output(invocation);
    options_.build.progress = output.progress();
    server::serve(
        folder_, options_, [&](const Report& report) { output.print(report); },
        [&](const Report& report) { output.printBuild(report); });
  }

 private:
  std::string folder_ = ".";
  server::ServeOptions options_;
};

}  // namespace

std::unique_ptr<Command> makeServe() { return std::make_unique<ServeCommand>(); }

}  // namespace smelt::cli
