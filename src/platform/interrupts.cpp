#include "platform/interrupts.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>

#include "platform/error.h"
#include "platform/signals.h"

namespace smelt {
namespace {

// One word, so that a signal and a delay cannot miss each other: the threads that delay, and above them the signal.
constexpr unsigned kSignalShift = 24;
constexpr unsigned kDelays = (1u << kSignalShift) - 1;
std::atomic<unsigned> state = 0;
std::atomic<bool> endsNormally = false;
thread_local int depth = 0;

void endIfFree(unsigned now) {
  if (now == 0 || (now & kDelays) != 0) return;
  endProcessBy(endsNormally ? 0 : static_cast<int>(now >> kSignalShift));
}

}  // namespace

void onInterrupt(int number) {
  unsigned now = state;
  while (!state.compare_exchange_weak(now, (now & kDelays) | number << kSignalShift)) {
  }
  endIfFree((now & kDelays) | number << kSignalShift);
}

void letWritesDelayInterrupts(bool isNormalEnd) {
  endsNormally = isNormalEnd;
  catchInterrupts(isNormalEnd);
}

void endProcessNormally() {
  endsNormally = true;
  onInterrupt(SIGINT);
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

InterruptDelay::InterruptDelay() {
  if (depth++ > 0) return;
  unsigned now = state;
  do {
    while (now > kDelays) {
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } while (!state.compare_exchange_weak(now, now + 1));
}

InterruptDelay::~InterruptDelay() {
  if (--depth == 0) endIfFree(--state);
}

void InterruptDelay::yield() {
  if (state > kDelays) throw Error("system.interrupted", "was interrupted");
}

}  // namespace smelt
