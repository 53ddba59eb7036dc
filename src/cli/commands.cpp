#include "cli/command.h"

namespace smelt::cli {

// Each is defined in the file of its name.

std::vector<CommandEntry> commands() { return {}; }

}  // namespace smelt::cli
