#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/path.h"

/// What a program takes from whoever started it, and gives back. All text is UTF-8.
namespace smelt {

/// The arguments of `main`, after the program's name.
std::vector<std::string> programArguments(int argc, const char* const* argv);

/// Waits for more of the standard input. Empty at its end.
std::string readInput();

/// These write at once, with line ends as they are.
void printOutput(std::string_view text);
void printError(std::string_view text);

/// Whether the error stream is a terminal that takes escape sequences.
bool errorStreamIsTerminal();

/// The files that the two streams are written to, as far as the system tells.
std::vector<Path> outputStreamFiles();

}  // namespace smelt
