#include "support/workspace.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace smelt::test {
namespace {

Path binFolder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace

Path checkout() { return std::filesystem::canonical(binFolder() / "../../.."); }

Path sharedFolder() {
  const char* named = std::getenv("SMELT_SHARED");
  const Path folder = named ? Path(named) : checkout().parent_path() / "shared";
  return std::filesystem::is_directory(folder / "corpus") ? folder : Path();
}

TempFolder::TempFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "smelt-test-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot make a temporary folder");
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path TempFolder::write(const Path& relative, ByteView bytes) const {
  writeFile(path_ / relative, bytes);
  return path_ / relative;
}

std::string TempFolder::read(const Path& relative) const { return std::string(asText(readFile(path_ / relative))); }

Outcome runSmelt(const std::vector<std::string>& arguments) {
  const TempFolder streams;
  const std::string program = binFolder() / "smelt";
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
