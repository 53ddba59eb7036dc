#include "cli/command.h"

namespace smelt::cli {

// Each is defined in the file of its name.
std::unique_ptr<Command> makeConvert();
std::unique_ptr<Command> makeProbe();
std::unique_ptr<Command> makeTexture();

std::vector<CommandEntry> commands() {
  return {
      {"convert", makeConvert},
      {"probe", makeProbe},
      {"texture", makeTexture},
  };
}

}  // namespace smelt::cli
