#include "cli/command.h"
#include "commands/clips.h"

namespace smelt::cli {
namespace {

class Mirror : public Command {
 public:
  Usage usage() override {
    return {"Add clips with left and right swapped",
            declareMirror(job_),
            {"smelt mirror hero.glb --clips TurnLeft --suffix _Right -o hero.glb"}};
  }

  void run(const Invocation&, Report& report) override { mirrorClipsOfFile(job_, report); }

 private:
  ClipsJob job_;
};

}  // namespace

std::unique_ptr<Command> makeMirror() { return std::make_unique<Mirror>(); }

}  // namespace smelt::cli
