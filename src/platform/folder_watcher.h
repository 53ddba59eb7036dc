#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "platform/path.h"

namespace smelt {

struct FolderEvent {
  enum class Kind : uint8_t {
    Created,
    Written,  // the file is still open
    Closed,   // after writing
    Touched,  // its dates or permissions changed
    Removed,  // or moved away
    MovedIn,
    Lost,  // the system dropped events, or the watched folder itself went away
  };

  Kind kind = Kind::Lost;
  Path path;
  bool isFolder = false;
};

/// The system's notifications of changes to the files directly inside some folders. Only Linux says when a file is
/// closed; elsewhere each write counts as the last. The first folder must hold all the others.
class FolderWatcher {
 public:
  FolderWatcher();
  FolderWatcher(const FolderWatcher&) = delete;
  ~FolderWatcher();

  /// Returns false if the system has no watches left. A folder that is missing or unreadable is skipped.
  bool add(const Path& folder);
  /// Stops watching the folder and those below it.
  void remove(const Path& folder);

  /// Waits for events without taking them. Unlike the other calls, it is safe from any thread.
  bool hasEvents(std::chrono::milliseconds patience) const;
  /// The next events, or none if `patience` runs out.
  std::vector<FolderEvent> wait(std::chrono::milliseconds patience);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace smelt
