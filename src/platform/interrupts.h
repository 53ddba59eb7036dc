#pragma once

/// Ctrl-C must not leave temporary files behind, so it waits for those in the making. A second one does not.
namespace smelt {

/// For a program's start; a library leaves signals alone. Covers SIGINT, SIGTERM and SIGHUP.
/// With `isNormalEnd`, as for a server, the process exits with 0 and not by the signal.
void letWritesDelayInterrupts(bool isNormalEnd = false);

/// Ends the process with status 0 once no write is in the making, as an interrupt ends a server.
[[noreturn]] void endProcessNormally();

/// While one lives, an interrupt waits, and the last to go ends the process. After an interrupt no new one is made:
/// its thread stops there.
class InterruptDelay {
 public:
  InterruptDelay();
  InterruptDelay(const InterruptDelay&) = delete;
  ~InterruptDelay();

  /// For long work to call now and then: throws if an interrupt waits, so that the work's destructors clean up.
  static void yield();
};

}  // namespace smelt
