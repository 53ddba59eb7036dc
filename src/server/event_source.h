#pragma once

#include <chrono>
#include <mutex>

#include "core/json_fwd.h"
#include "engine/catalog.h"
#include "server/event_hub.h"

namespace smelt::server {

/// A message as `--json` has it, with the `path` of its asset. An asset over its budget has been baked and is live, so
/// that is only a warning here.
Json toJson(const Message& message);

/// Turns what the engine does into events. Thread-safe.
class EventSource {
 public:
  explicit EventSource(EventHub& events) : events_(events) {}

  void progress(size_t done, size_t total, std::string_view name);
  void published(const EntryChanges& changes);
  void settled(const Report& report);

 private:
  EventHub& events_;
  std::mutex mutex_;
  // Since the engine last came to rest.
  std::optional<std::chrono::steady_clock::time_point> lastProgress_;
  std::optional<std::vector<Message>> lastMessages_;
  std::string lastErrors_;
};

}  // namespace smelt::server
