#include "commands/clips.h"
#include "cli/command.h"

namespace smelt::cli {
namespace {

class Clips : public Command {
 public:
  Usage usage() override {
    return {"Trim, split, loop, rename or drop clips, or write one as .vrma",
            declareClips(job_),
            {"smelt clips hero.fbx --split \"Take 001=Idle:0-30,Walk:31-60\" --loop Walk -o hero.glb",
             "smelt clips hero.glb --in-place \"Run*\" --drop T-Pose --rename mixamo.com=Jump",
             "smelt clips hero.glb --clips Wave -o wave.vrma"}};
  }

  void run(const Invocation&, Report& report) override { editClipsOfFile(job_, report); }

 private:
  ClipsJob job_;
};

}  // namespace

std::unique_ptr<Command> makeClips() { return std::make_unique<Clips>(); }

}  // namespace smelt::cli
