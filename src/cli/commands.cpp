#include "cli/command.h"

namespace smelt::cli {

// Each is defined in the file of its name.
std::unique_ptr<Command> makeConvert();

std::vector<CommandEntry> commands() {
  return {
      {"convert", makeConvert},
  };
}

}  // namespace smelt::cli
