#include "commands/probe.h"

#include "cli/command.h"
#include "io/output_file.h"

namespace smelt::cli {
namespace {

class Probe : public Command {
 public:
  Usage usage() override {
    PictureOptions& pictures = job_.pictures;
    return {
        "Show what a model holds, and draw its clips without a GPU",
        Settings{{.flag = "INPUT",
                  .field = &job_.input,
                  .help = "A model in any format that smelt reads, or an image, a sound or a font"},
                 {.flag = "--filmstrip [PNG]", .field = &job_.filmstrip, .help = "Draw a row of frames for each clip"},
                 {.flag = "--thumbnail [PNG]", .field = &job_.thumbnail, .help = "Draw one picture of the model"},
                 {.flag = "-o,--output PNG", .field = &output_, .help = "Where that picture goes [beside the input]"},
                 {.flag = "--clip NAME", .field = &pictures.clip, .help = "Draw only this clip, by name or index"},
                 {.flag = "--frames N", .field = &pictures.frames, .help = "Frames in each row", .min = 1, .max = 256},
                 {.flag = "--view VIEW",
                  .field = &view_,
                  .help = "Where the camera stands; for a thumbnail, threequarter",
                  .choices = {"side", "front", "top", "threequarter", "lowfront"}},
                 {.flag = "--cell PIXELS",
                  .field = &pictures.cell,
                  .help = "The size of a frame [256; a thumbnail, 512]",
                  .min = 16,
                  .max = 2048},
                 {.flag = "--bones", .field = &pictures.bones, .help = "Draw the skeleton over the mesh"},
                 {.flag = "--bind", .field = &pictures.bind, .help = "Start each row with the bind pose"},
                 {.flag = "--reference FRAME...",
                  .field = &pictures.references,
                  .help = "Start each row with frames of other files: FILE or 'FILE|CLIP|SECONDS'"}} +
            declareForce(job_.force) + declare(job_.unreal),
        {"smelt probe hero.fbx", "smelt probe hero.glb --filmstrip walk.png --clip Walk --bones",
         "smelt probe fox.glb --filmstrip --bind --reference 'wolf.fbx|Walk|0.5'",
         "smelt probe barrel.fbx --thumbnail"}};
  }

  void run(const Invocation& invocation, Report& report) override {
    if (invocation.given("--view")) job_.pictures.view = view_;
    if (output_) {
      if (job_.filmstrip.has_value() == job_.thumbnail.has_value())
        throw Error("usage.invalid", "-o goes with either --filmstrip or --thumbnail");
      (job_.filmstrip ? job_.filmstrip : job_.thumbnail) = output_;
    }
    for (const char* flag : {"--clip", "--frames", "--view", "--cell", "--bones", "--bind", "--reference"}) {
      if (invocation.given(flag) && !job_.filmstrip && !job_.thumbnail)
        throw Error("usage.invalid", flag + std::string(" needs --filmstrip or --thumbnail"));
    }
    probe(job_, report);
  }

 private:
  ProbeJob job_;
  View view_ = View::Side;
  std::optional<std::string> output_;
};

}  // namespace

std::unique_ptr<Command> makeProbe() { return std::make_unique<Probe>(); }

}  // namespace smelt::cli
