#include "cli/command.h"

int main(int argc, char** argv) { return smelt::cli::runProgram(argc, argv); }
