#include "commands/scene.h"
#include "cli/command.h"

namespace smelt::cli {
namespace {

class SceneCommand : public Command {
 public:
  Usage usage() override {
    return {
        "Turn a Unity scene or an Unreal level into one model, or into a list of placed prefabs",
        declare(job_),
        {"smelt scene Map.unity -o level.glb", "smelt scene Map.unity -o level.json",
         "smelt scene Town.umap -o town.glb", "smelt scene Map.unity --group Roads --region 0,0,200,200 -o roads.glb"}};
  }

  void run(const Invocation&, Report& report) override { convertScene(job_, report); }

 private:
  SceneJob job_;
};

}  // namespace

std::unique_ptr<Command> makeScene() { return std::make_unique<SceneCommand>(); }

}  // namespace smelt::cli
