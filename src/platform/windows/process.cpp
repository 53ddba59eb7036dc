#include "platform/process.h"

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>

#include <fmt/core.h>

#include "platform/console.h"
#include "platform/file_system.h"
#include "platform/signals.h"
#include "platform/windows/system.h"

// They need windows.h first.
#include <shellapi.h>
#include <winsock2.h>

namespace smelt {
namespace {

using namespace windows;

// A console takes UTF-16, whatever its code page. Files and pipes get UTF-8.
void printTo(DWORD stream, std::string_view text) {
  HANDLE handle = GetStdHandle(stream);
  DWORD mode = 0;
  DWORD count = 0;
  if (GetConsoleMode(handle, &mode)) {
    const std::wstring wide = toWide(text);
    for (std::wstring_view rest = wide;
         !rest.empty() && WriteConsoleW(handle, rest.data(), rest.size(), &count, nullptr);)
      rest.remove_prefix(count);
    return;
  }
  while (!text.empty() && WriteFile(handle, text.data(), text.size(), &count, nullptr)) text.remove_prefix(count);
}

// It runs on a thread of its own. When the console closes, the process ends as soon as this returns.
BOOL WINAPI onConsoleEvent(DWORD) {
  static LONG count = 0;
  if (InterlockedIncrement(&count) > 1) return FALSE;
  onInterrupt(SIGINT);
  Sleep(INFINITE);
  return TRUE;
}

}  // namespace

std::string systemName() { return "windows"; }

int processId() { return static_cast<int>(GetCurrentProcessId()); }

bool isRunning(int process) {
  const Handle handle(OpenProcess(SYNCHRONIZE, FALSE, process));
  return handle ? WaitForSingleObject(handle.get(), 0) == WAIT_TIMEOUT : GetLastError() != ERROR_INVALID_PARAMETER;
}

Path programFile() {
  return toNarrow(filledText([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); }));
}

std::string environmentVariable(const char* name) {
  return toNarrow(
      filledText([&](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(toWide(name).c_str(), text, size); }));
}

int coreCount() { return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)); }

int maxThreads() { return INT_MAX; }

uint64_t physicalMemory() {
  MEMORYSTATUSEX status{sizeof(status)};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

void releaseFreedMemory() { HeapCompact(GetProcessHeap(), 0); }

double threadCpuSeconds() {
  FILETIME created, ended, kernel, user;
  GetThreadTimes(GetCurrentThread(), &created, &ended, &kernel, &user);
  const auto seconds = [](FILETIME time) { return (time.dwHighDateTime * 0x1p32 + time.dwLowDateTime) * 1e-7; };
  return seconds(kernel) + seconds(user);
}

void* findInLibrary(const Path& library, const char* function, std::string& failure) {
  HMODULE module = LoadLibraryExW(nativePath(library).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  FARPROC found = module ? GetProcAddress(module, function) : nullptr;
  if (!found) failure = fmt::format("{}: Windows error {}", library.text(), GetLastError());
  return reinterpret_cast<void*>(found);
}

std::vector<std::string> programArguments(int, const char* const*) {
  int count = 0;
  wchar_t** words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(toNarrow(words[i]));
  LocalFree(words);
  return arguments;
}

std::string readInput() {
  std::array<char, 4096> piece{};
  DWORD size = 0;
  return {piece.data(),
          ReadFile(GetStdHandle(STD_INPUT_HANDLE), piece.data(), piece.size(), &size, nullptr) ? size : 0};
}

void printOutput(std::string_view text) { printTo(STD_OUTPUT_HANDLE, text); }
void printError(std::string_view text) { printTo(STD_ERROR_HANDLE, text); }

bool errorStreamIsTerminal() {
  HANDLE handle = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(handle, &mode) && SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::vector<Path> outputStreamFiles() {
  std::vector<Path> files;
  for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    if (GetFileType(GetStdHandle(stream)) == FILE_TYPE_DISK) files.push_back(pathOfHandle(GetStdHandle(stream)));
  }
  return files;
}

void catchInterrupts(bool) {
  static const bool kIsCaught = SetConsoleCtrlHandler(onConsoleEvent, TRUE);
  static_cast<void>(kIsCaught);
}

void endProcessBy(int number) {
  // Wine can hang in a process that is ended while it waits for files or sockets, so those waits end first.
  constexpr DWORD kMillisecondsToNotice = 100;
  cancelWatch();
  while (WSACleanup() == 0) {
  }
  Sleep(kMillisecondsToNotice);
  TerminateProcess(GetCurrentProcess(), number == 0 ? 0 : STATUS_CONTROL_C_EXIT);
}

}  // namespace smelt
