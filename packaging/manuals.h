#pragma once

#include <string>
#include <vector>

/// What a release tells shells and editors, all of it derived from the declared commands and settings.
namespace smelt::packaging {

struct Flag {
  std::vector<std::string> names;  // none for a positional
  std::string value;               // "FILE..."; empty for a switch
  std::string help;
  std::vector<std::string> choices;
};

struct CommandText {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  std::vector<std::string> examples;
};

struct Program {
  std::vector<CommandText> commands;
  std::vector<Flag> common;
};

std::string manPage(const Program& program);
std::string bashCompletion(const Program& program);
std::string zshCompletion(const Program& program);
std::string fishCompletion(const Program& program);

/// The TypeScript types of each command's options.
std::string optionTypes();

/// The blocks of settings, as definitions for the other schemas.
std::string settingsSchema();

}  // namespace smelt::packaging
