// The signals that `record` answers in the program's own process. A handler only wakes a thread,
// which does the work.
#pragma once

namespace cofactor::tools {

// Catches SIGINT, SIGTERM and SIGHUP, unless they are ignored, and SIGUSR2 if it toggles.
// They wait for the thread.
void hold_recorder_signals(bool sigusr2_toggles);

// After `finish`, the process dies of the signal. A second one kills it at once.
void start_signal_thread(void (*finish)(), void (*toggle)());

// Keeps a normal exit from hiding a signal that has come.
void yield_to_fatal_signal();

}  // namespace cofactor::tools
