#include "commands/sky.h"

#include "cli/command.h"
#include "io/output_file.h"

namespace smelt::cli {
namespace {

class SkyCommand : public Command {
 public:
  Usage usage() override {
    const Settings own{
        {.flag = "INPUT",
         .field = &job_.input,
         .help = "A panorama, a cross, or one of six faces, as HDR, EXR or any image"},
        {.flag = "-o,--output DIR", .field = &job_.folder, .help = "Where the files go [beside the input]"},
        {.flag = "--name NAME", .field = &job_.name, .help = "Of the sky's file, without .ktx2 [the input's]"},
        {.flag = "--ibl-name NAME", .field = &job_.iblName, .help = "Of the lighting's file [NAME_ibl]"},
        {.flag = "--ibl-only", .field = &job_.iblOnly, .help = "Write only the lighting"},
    };
    Settings settings = declare(job_.settings);
    // The last layout and the last two formats are only for a build.
    settings[0].choices.pop_back();
    settings[1].choices.resize(2);
    return {.summary = "Make a sky's cube map and its prefiltered lighting, and find its sun",
            .arguments = own + declareForce(job_.force) + settings,
            .examples = {"smelt sky sunset.hdr -o skies", "smelt sky studio.exr --ibl-only --format bc6h",
                         "smelt sky night_px.png --name night"}};
  }

  void run(const Invocation&, Report& report) override { bakeSkyFile(job_, report); }

 private:
  SkyJob job_;
};

}  // namespace

std::unique_ptr<Command> makeSky() { return std::make_unique<SkyCommand>(); }

}  // namespace smelt::cli
