#include "platform/folder_watcher.h"

#include "platform/node/host.h"

namespace smelt {

// The host keeps it, since a process has only one watcher.
struct FolderWatcher::State {};

FolderWatcher::FolderWatcher() = default;

FolderWatcher::~FolderWatcher() = default;

bool FolderWatcher::add(const Path& folder) { return node::callHost("watch", {folder.text()}).value; }

void FolderWatcher::remove(const Path& folder) { node::callHost("unwatch", {folder.text()}); }

bool FolderWatcher::hasEvents(std::chrono::milliseconds patience) const {
  return node::callHost("hasEvents", {patience.count()}).value;
}

std::vector<FolderEvent> FolderWatcher::wait(std::chrono::milliseconds patience) {
  std::vector<FolderEvent> events;
  for (const nlohmann::json& event : node::callHost("takeEvents", {patience.count()}).value)
    events.push_back({event[0].get<FolderEvent::Kind>(), event[1].get<std::string>(), event[2]});
  return events;
}

}  // namespace smelt
