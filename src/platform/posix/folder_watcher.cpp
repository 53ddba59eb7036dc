#include "platform/folder_watcher.h"

#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>

namespace smelt {
namespace {

constexpr uint32_t kWatchedEvents =
    IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;

FolderEvent::Kind eventKindOf(uint32_t mask) {
  using enum FolderEvent::Kind;
  if (mask & IN_CREATE) return Created;
  if (mask & IN_MODIFY) return Written;
  if (mask & IN_CLOSE_WRITE) return Closed;
  if (mask & (IN_DELETE | IN_MOVED_FROM)) return Removed;
  if (mask & IN_MOVED_TO) return MovedIn;
  return mask & IN_ATTRIB ? Touched : Lost;
}

}  // namespace

struct FolderWatcher::State {
  int descriptor = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
  std::map<int, Path> folders;
};

FolderWatcher::FolderWatcher() : state_(std::make_unique<State>()) {}

FolderWatcher::~FolderWatcher() {
  if (state_->descriptor >= 0) close(state_->descriptor);
}

bool FolderWatcher::add(const Path& folder) {
  const int watch = inotify_add_watch(state_->descriptor, folder.c_str(), kWatchedEvents | IN_ONLYDIR | IN_DONT_FOLLOW);
  if (watch >= 0) state_->folders[watch] = folder;
  return watch >= 0 || errno == ENOENT || errno == ENOTDIR || errno == EACCES;
}

void FolderWatcher::remove(const Path& folder) {
  std::erase_if(state_->folders, [&](const auto& watched) {
    if (!isWithin(watched.second, folder)) return false;
    inotify_rm_watch(state_->descriptor, watched.first);
    return true;
  });
}

bool FolderWatcher::hasEvents(std::chrono::milliseconds patience) const {
  pollfd readable{state_->descriptor, POLLIN};
  return poll(&readable, 1, static_cast<int>(patience.count())) > 0;
}

std::vector<FolderEvent> FolderWatcher::wait(std::chrono::milliseconds patience) {
  std::vector<FolderEvent> events;
  if (!hasEvents(patience)) return events;
  std::array<char, size_t{1} << 16> buffer;
  const ssize_t size = read(state_->descriptor, buffer.data(), buffer.size());
  for (ssize_t at = 0; at < size;) {
    inotify_event event{};
    std::memcpy(&event, &buffer[at], sizeof(event));
    const char* name = &buffer[at] + sizeof(event);
    at += static_cast<ssize_t>(sizeof(event) + event.len);
    if (event.mask & IN_Q_OVERFLOW) events.emplace_back();
    const auto folder = state_->folders.find(event.wd);
    if (folder == state_->folders.end()) continue;
    if (event.mask & IN_IGNORED) {
      state_->folders.erase(folder);
    } else if (event.len) {
      events.push_back({eventKindOf(event.mask), folder->second / name, (event.mask & IN_ISDIR) != 0});
    } else if (event.mask & (IN_DELETE_SELF | IN_MOVE_SELF)) {
      events.push_back({FolderEvent::Kind::Lost, folder->second, true});
    }
  }
  return events;
}

}  // namespace smelt
