#include "cli/command.h"

namespace smelt::cli {

// Each is defined in the file of its name.
std::unique_ptr<Command> makeInit();
std::unique_ptr<Command> makeBuild();
std::unique_ptr<Command> makeServe();
std::unique_ptr<Command> makeMcp();
std::unique_ptr<Command> makeImport();
std::unique_ptr<Command> makeCache();
std::unique_ptr<Command> makeConvert();
std::unique_ptr<Command> makeProbe();
std::unique_ptr<Command> makeDoctor();
std::unique_ptr<Command> makeTexture();
std::unique_ptr<Command> makeSky();
std::unique_ptr<Command> makeLod();
std::unique_ptr<Command> makeAvatar();
std::unique_ptr<Command> makeRetarget();
std::unique_ptr<Command> makeClips();
std::unique_ptr<Command> makeMirror();
std::unique_ptr<Command> makeMarks();
std::unique_ptr<Command> makeBvh();
std::unique_ptr<Command> makeMerge();
std::unique_ptr<Command> makeAssemble();
std::unique_ptr<Command> makeUnreal();
std::unique_ptr<Command> makeUnpack();
std::unique_ptr<Command> makeScene();

std::vector<CommandEntry> commands() {
  return {
      {"init", makeInit},     {"build", makeBuild},       {"serve", makeServe},     {"mcp", makeMcp},
      {"import", makeImport}, {"cache", makeCache},       {"convert", makeConvert}, {"probe", makeProbe},
      {"doctor", makeDoctor}, {"texture", makeTexture},   {"sky", makeSky},         {"lod", makeLod},
      {"avatar", makeAvatar}, {"retarget", makeRetarget}, {"clips", makeClips},     {"mirror", makeMirror},
      {"marks", makeMarks},   {"bvh", makeBvh},           {"merge", makeMerge},     {"assemble", makeAssemble},
      {"unpack", makeUnpack}, {"scene", makeScene},       {"unreal", makeUnreal},
  };
}

}  // namespace smelt::cli
