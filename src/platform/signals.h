#pragma once

/// Between interrupts.cpp and each system's way to be interrupted.
namespace smelt {

/// Has the system call onInterrupt, once, in place of ending the process. With `always`, it does so even if whoever
/// started the process has asked that it ignore Ctrl-C.
void catchInterrupts(bool always);
/// Safe in a signal handler.
void onInterrupt(int number);
/// Ends the process as that signal would have, or with status 0 if `number` is 0.
void endProcessBy(int number);

}  // namespace smelt
