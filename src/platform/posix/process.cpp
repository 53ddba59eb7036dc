#include "platform/process.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include <array>
#include "platform/console.h"
#include "platform/disk.h"
#include "platform/signals.h"

namespace smelt {
namespace {

Path targetOfLink(const char* link) {
  Path target;
  systemDisk().resolve(link, target);
  return target;
}

void printTo(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

std::string systemName() { return "linux"; }

int processId() { return getpid(); }

bool isRunning(int process) { return kill(process, 0) == 0 || errno != ESRCH; }

Path programFile() { return targetOfLink("/proc/self/exe"); }

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

int coreCount() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores)
                                                          : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

int maxThreads() { return INT_MAX; }

uint64_t physicalMemory() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

void releaseFreedMemory() { malloc_trim(0); }

double threadCpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

void* findInLibrary(const Path& library, const char* function, std::string& failure) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* found = handle ? dlsym(handle, function) : nullptr;
  if (!found) failure = dlerror();
  return found;
}

std::vector<std::string> programArguments(int argc, const char* const* argv) { return {argv + 1, argv + argc}; }

std::string readInput() {
  std::array<char, 4096> piece{};
  ssize_t size = 0;
  while ((size = read(STDIN_FILENO, piece.data(), piece.size())) < 0 && errno == EINTR) {
  }
  return {piece.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

void printOutput(std::string_view text) { printTo(stdout, text); }
void printError(std::string_view text) { printTo(stderr, text); }

bool errorStreamIsTerminal() { return isatty(STDERR_FILENO) != 0; }

std::vector<Path> outputStreamFiles() { return {targetOfLink("/proc/self/fd/1"), targetOfLink("/proc/self/fd/2")}; }

void catchInterrupts(bool always) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN && (number == SIGHUP || !always)) continue;  // as under nohup
    action.sa_handler = onInterrupt;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(number, &action, nullptr);
  }
  // Past a quota on file size, a write should fail as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void endProcessBy(int number) {
  if (number == 0) _exit(0);
  std::signal(number, SIG_DFL);
  kill(getpid(), number);
}

}  // namespace smelt
