#include "cli/command.h"
#include "commands/clips.h"

namespace smelt::cli {
namespace {

class Bvh : public Command {
 public:
  Usage usage() override {
    return {"Write a clip as BVH", declare(job_), {"smelt bvh hero.glb --clip Walk -o walk.bvh"}};
  }

  void run(const Invocation&, Report& report) override { exportBvh(job_, report); }

 private:
  BvhJob job_;
};

}  // namespace

std::unique_ptr<Command> makeBvh() { return std::make_unique<Bvh>(); }

}  // namespace smelt::cli
