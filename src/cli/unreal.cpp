#include "cli/command.h"
#include "commands/unreal_texture.h"
#include "io/output_file.h"
#include "packs/unreal/inspect.h"

namespace smelt::cli {
namespace {

class Unreal : public Command {
 public:
  Usage usage() override {
    const Settings own{
        {.flag = "ACTION",
         .field = &action_,
         .help = "List a pack's packages, or write a texture's source image",
         .choices = {"ls", "tex"}},
        {.flag = "INPUT", .field = &job_.input, .help = "A pack's folder, or a .uasset"},
        {.flag = "--all", .field = &all_, .help = "ls: list every package"},
        {.flag = "-o,--output FILE", .field = &job_.output, .help = "tex: a .png, .jpg or .webp [beside the input]"},
        {.flag = "--raw", .field = &job_.raw, .help = "tex: write the image as the editor stored it"},
        {.flag = "--flip-green", .field = &job_.flipGreen, .help = "tex: turn a normal map green-up, as glTF has it"},
    };
    return {"Look into an Unreal pack, without Unreal",
            own + declareForce(job_.force) + declareOodle(job_.oodle),
            {"smelt unreal ls MyPack/Content", "smelt unreal tex T_Hero_D.uasset -o hero.png",
             "smelt convert SKM_Hero.uasset --clips Anims/*.uasset -o hero.glb"}};
  }

  void run(const Invocation& invocation, Report& report) override {
    for (const std::string flag : {"--all", "--output", "--raw", "--flip-green", "--force"}) {
      if (invocation.given(flag) && (flag == "--all") != (action_ == "ls"))
        throw Error("usage.invalid", flag + " does not go with `unreal " + action_ + "`");
    }
    if (action_ == "tex") return exportUnrealTexture(job_, report);
    listUnrealPack(job_.input, all_ || invocation.given("--json"), {.oodle = job_.oodle}, report);
  }

 private:
  std::string action_;
  UnrealTextureJob job_;
  bool all_ = false;
};

}  // namespace

std::unique_ptr<Command> makeUnreal() { return std::make_unique<Unreal>(); }

}  // namespace smelt::cli
