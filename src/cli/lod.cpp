#include "cli/command.h"
#include "recipes/lod_file.h"

namespace smelt::cli {
namespace {

class LodCommand : public Command {
 public:
  Usage usage() override {
    return {"Simplify a model to one level of detail, with its textures as they came",
            Settings{{.flag = "INPUT", .field = &input_, .help = "A model in any format that smelt reads"},
                     {.flag = "-o,--output FILE", .field = &options_.output, .help = "A .glb or .gltf"},
                     {.flag = "--ratio R",
                      .field = &options_.ratio,
                      .help = "The share of triangles to keep",
                      .min = 0,
                      .max = 1}} +
                declare(options_.settings),
            {"smelt lod tree.glb --ratio 0.25 -o tree-far.glb"}};
  }

  void run(const Invocation&, Report& report) override { simplifyFile(input_, options_, report); }

 private:
  std::string input_;
  LodFileOptions options_;
};

}  // namespace

std::unique_ptr<Command> makeLod() { return std::make_unique<LodCommand>(); }

}  // namespace smelt::cli
