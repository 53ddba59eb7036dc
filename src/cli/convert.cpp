#include "cli/command.h"
#include "recipes/load_model.h"
#include "recipes/save_model.h"

namespace smelt::cli {
namespace {

class Convert : public Command {
 public:
  Usage usage() override {
    return {"Copy a model to GLB or glTF, losing nothing",
            {{.flag = "INPUT", .field = &input_, .help = "A model in any format that smelt reads"},
             {.flag = "-o,--output FILE", .field = &output_, .help = "A .glb, .gltf or .vrm"}},
            {"smelt convert scene.gltf -o scene.glb"}};
  }

  void run(const Invocation&, Report& report) override {
    checkModelOutput(output_);
    Files files;
    Report reading;
    const Model model = inFile(input_, [&] { return loadModel(input_, files, reading); });
    report.addMessages(reading, input_);
    report.set("bytes", saveModel(model, output_));
  }

 private:
  std::string input_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> makeConvert() { return std::make_unique<Convert>(); }

}  // namespace smelt::cli
