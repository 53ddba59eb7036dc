#include "commands/mcp.h"

#include "cli/command.h"
#include "packs/unreal/options.h"
#include "platform/interrupts.h"

namespace smelt::cli {
namespace {

class McpCommand : public Command {
 public:
  Usage usage() override {
    ProjectOptions& project = options_.project;
    return {
        "Let a coding assistant see and set up a project's assets, by the Model Context Protocol",
        Settings{
            {.flag = "[DIR]", .field = &folder_, .help = "The project: a folder of art, with or without a smelt.json"},
            {.flag = "--profile NAME",
             .field = &project.profile,
             .help = "web, mobile, small, desktop, plain, or one of smelt.json's"},
            {.flag = "--cache DIR", .field = &project.cache, .help = "Where the cache is [DIR/.smelt]"}} +
            declareOodle(project.oodle),
        {"smelt mcp art"}};
  }

  // Standard output belongs to the protocol, so no report may follow.
  void run(const Invocation&, Report&) override {
    letWritesDelayInterrupts(true);
    serveMcp(folder_, options_);
    endProcessNormally();
  }

 private:
  std::string folder_ = ".";
  BuildOptions options_;
};

}  // namespace

std::unique_ptr<Command> makeMcp() { return std::make_unique<McpCommand>(); }

}  // namespace smelt::cli
