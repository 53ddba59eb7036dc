#include "support/workspace.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include "platform/process.h"

namespace smelt::test {
namespace {

Path binFolder() { return programFile().parent(); }

}  // namespace

Path checkout() { return realPath(binFolder() / "../../.."); }

Path sharedFolder() {
  const char* named = std::getenv("SMELT_SHARED");
  const Path folder = named ? Path(named) : checkout().parent() / "shared";
  return isFolder(folder / "corpus") ? folder : Path();
}

TempFolder::TempFolder() {
  std::string pattern = temporaryFolder() / "smelt-test-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot make a temporary folder");
  path_ = pattern;
}

TempFolder::~TempFolder() { removeFolderTree(path_); }

std::vector<Path> filesBelow(const Path& folder) {
  std::vector<Path> files;
  for (const FolderEntry& entry : listFolder(folder)) {
    if (!entry.isFolder) files.push_back(folder / entry.name);
    if (entry.isFolder) std::ranges::move(filesBelow(folder / entry.name), std::back_inserter(files));
  }
  return files;
}

void copyFiles(const Path& from, const Path& to) {
  if (!isFolder(from)) return writeFile(to, readFile(from));
  for (const Path& file : filesBelow(from)) copyFiles(file, to / file.relativeTo(from));
}

Path TempFolder::write(const Path& relative, ByteView bytes) const {
  writeFile(path_ / relative, bytes);
  return path_ / relative;
}

std::string TempFolder::read(const Path& relative) const { return std::string(asText(readFile(path_ / relative))); }

Outcome runSmelt(const std::vector<std::string>& arguments) {
  const TempFolder streams;
  const std::string named = environmentVariable("SMELT_PROGRAM");
  const std::string program = named.empty() ? (binFolder() / "smelt").text() : named;
  std::vector<char*> argv{const_cast<char*>(program.c_str())};
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure = posix_spawn(&child, program.c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure) throw std::runtime_error("cannot start " + program);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), streams.read("out"), streams.read("err")};
}

Message errorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.message();
  }
  return {};
}

}  // namespace smelt::test
