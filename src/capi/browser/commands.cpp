// Takes the place of cli/commands.cpp, so that the linker leaves the other commands out of a browser's download.
#include "cli/command.h"

namespace smelt::cli {

std::unique_ptr<Command> makeConvert();
std::unique_ptr<Command> makeProbe();
std::unique_ptr<Command> makeDoctor();
std::unique_ptr<Command> makeTexture();
std::unique_ptr<Command> makeLod();
std::unique_ptr<Command> makeRetarget();

std::vector<CommandEntry> commands() {
  return {{"convert", makeConvert}, {"probe", makeProbe}, {"doctor", makeDoctor},
          {"texture", makeTexture}, {"lod", makeLod},     {"retarget", makeRetarget}};
}

}  // namespace smelt::cli
