#include "platform/programs.h"

#include "platform/error.h"

#ifdef __linux__

#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include <fmt/core.h>

#include "platform/disk.h"

namespace smelt {

ProgramResult runProgram(std::vector<std::string> words, std::string_view hiddenPrefix) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> variables;
  for (char** variable = environ; *variable; ++variable) {
    if (hiddenPrefix.empty() || !std::string_view(*variable).starts_with(hiddenPrefix)) variables.push_back(*variable);
  }
  variables.push_back(nullptr);

  // Files in memory, unlike pipes, never fill up and block the program.
  const std::array streams{memfd_create("out", MFD_CLOEXEC), memfd_create("err", MFD_CLOEXEC)};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, streams[0], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, streams[1], STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  int status = -1;
  while (!failure && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const auto textOf = [](int stream) {
    const Bytes bytes = readFile(fmt::format("/proc/self/fd/{}", stream));
    close(stream);
    return std::string(asText(bytes));
  };
  ProgramResult result{status == 0, textOf(streams[0]), textOf(streams[1])};
  if (!failure) return result;
  throw Error("system.program", fmt::format("cannot start {}: {}", words[0], std::generic_category().message(failure)));
}

void makePrivate(const Path& folder) {
  if (chmod(folder.c_str(), S_IRWXU) != 0) throwSystemError("file.write", "protect", folder, errno);
}

}  // namespace smelt

#else

namespace smelt {

ProgramResult runProgram(std::vector<std::string>, std::string_view) {
  throw Error("system.program", "only the program for Linux can hand a build to Slurm",
              "Start the shards yourself with --shard, on any system.");
}

void makePrivate(const Path&) { runProgram({}); }

}  // namespace smelt

#endif
