#include "cli/command.h"
#include "commands/clips.h"

namespace smelt::cli {
namespace {

class Marks : public Command {
 public:
  Usage usage() override {
    return {"Store when each foot is planted in the clips' extras",
            declareMarks(job_),
            {"smelt marks hero.glb --clips Walk Run -o hero.glb"}};
  }

  void run(const Invocation&, Report& report) override { markClipsOfFile(job_, report); }

 private:
  ClipsJob job_;
};

}  // namespace

std::unique_ptr<Command> makeMarks() { return std::make_unique<Marks>(); }

}  // namespace smelt::cli
