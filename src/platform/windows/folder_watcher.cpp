// One handle watches a whole tree. With a handle on each folder, Windows would refuse to rename any folder above it.
#include "platform/folder_watcher.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "platform/file_system.h"
#include "platform/windows/system.h"

namespace smelt {
namespace {

constexpr DWORD kWatchedChanges = FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME | FILE_NOTIFY_CHANGE_SIZE |
                                  FILE_NOTIFY_CHANGE_LAST_WRITE | FILE_NOTIFY_CHANGE_ATTRIBUTES;
// The most that a network share takes.
constexpr DWORD kBufferBytes = 1 << 16;

std::mutex watchMutex;
HANDLE watchedHandle = nullptr;
OVERLAPPED* pendingWatch = nullptr;

}  // namespace

void windows::cancelWatch() {
  watchMutex.lock();
  DWORD size = 0;
  if (watchedHandle && CancelIoEx(watchedHandle, pendingWatch))
    GetOverlappedResult(watchedHandle, pendingWatch, &size, TRUE);
}

struct FolderWatcher::State {
  Path root;
  windows::Handle handle;
  windows::Handle ready{CreateEventW(nullptr, TRUE, FALSE, nullptr)};
  OVERLAPPED reading{};
  std::vector<DWORD> buffer = std::vector<DWORD>(kBufferBytes / sizeof(DWORD));
  std::set<Path> folders;

  bool readNext() {
    const std::lock_guard lock(watchMutex);
    watchedHandle = handle.get();
    pendingWatch = &reading;
    reading = {.hEvent = ready.get()};
    ResetEvent(ready.get());
    if (ReadDirectoryChangesW(handle.get(), buffer.data(), kBufferBytes, TRUE, kWatchedChanges, nullptr, &reading,
                              nullptr))
      return true;
    watchedHandle = nullptr;
    handle.reset();
    return false;
  }

  void stop() {
    const std::lock_guard lock(watchMutex);
    watchedHandle = nullptr;
    DWORD size = 0;
    if (handle && CancelIoEx(handle.get(), &reading)) GetOverlappedResult(handle.get(), &reading, &size, TRUE);
    ResetEvent(ready.get());
    handle.reset();
  }

  void add(const FILE_NOTIFY_INFORMATION& item, std::vector<FolderEvent>& events) const {
    using enum FolderEvent::Kind;
    const Path path = root / windows::toNarrow({item.FileName, item.FileNameLength / sizeof(wchar_t)});
    if (!folders.contains(path.parent())) return;
    if (item.Action == FILE_ACTION_REMOVED || item.Action == FILE_ACTION_RENAMED_OLD_NAME)
      return events.push_back({Removed, path, folders.contains(path)});
    const bool folder = isFolder(path);
    // A folder is "modified" whenever its files are.
    if (item.Action == FILE_ACTION_MODIFIED && folder) return;
    events.push_back({item.Action == FILE_ACTION_ADDED      ? Created
                      : item.Action == FILE_ACTION_MODIFIED ? Closed
                                                            : MovedIn,
                      path, folder});
  }
};

FolderWatcher::FolderWatcher() : state_(std::make_unique<State>()) {}

FolderWatcher::~FolderWatcher() { state_->stop(); }

bool FolderWatcher::add(const Path& folder) {
  state_->folders.insert(folder);
  if (state_->handle) return isWithin(folder, state_->root);
  state_->root = folder;
  state_->handle =
      windows::openHandle(windows::nativePath(folder), FILE_LIST_DIRECTORY, OPEN_EXISTING, FILE_FLAG_OVERLAPPED);
  return state_->handle ? state_->readNext() : !isFolder(folder);
}

void FolderWatcher::remove(const Path& folder) {
  std::erase_if(state_->folders, [&](const Path& watched) { return isWithin(watched, folder); });
  if (folder == state_->root) state_->stop();
}

bool FolderWatcher::hasEvents(std::chrono::milliseconds patience) const {
  return WaitForSingleObject(state_->ready.get(), static_cast<DWORD>(patience.count())) == WAIT_OBJECT_0;
}

std::vector<FolderEvent> FolderWatcher::wait(std::chrono::milliseconds patience) {
  const FolderEvent rootIsLost{FolderEvent::Kind::Lost, state_->root, true};
  // The handle follows a root that is renamed, and no event tells of that.
  if (state_->handle && windows::pathOfHandle(state_->handle.get()) != state_->root) return {rootIsLost};
  if (!hasEvents(patience)) return {};
  std::vector<FolderEvent> events;
  DWORD size = 0;
  const bool succeeded = GetOverlappedResult(state_->handle.get(), &state_->reading, &size, FALSE);
  if (!succeeded && GetLastError() != ERROR_NOTIFY_ENUM_DIR) return {rootIsLost};
  if (size == 0) events.emplace_back();
  for (const char* at = size ? reinterpret_cast<const char*>(state_->buffer.data()) : nullptr; at;) {
    const auto& item = *reinterpret_cast<const FILE_NOTIFY_INFORMATION*>(at);
    state_->add(item, events);
    at = item.NextEntryOffset ? at + item.NextEntryOffset : nullptr;
  }
  if (!state_->readNext()) events.push_back(rootIsLost);
  return events;
}

}  // namespace smelt
