// The profile of one injected process, from its start or fork to its exit.
#pragma once

namespace cofactor::profiler::inject {

// Starts sampling, once. Another library's constructor may start a thread before ours has run, so
// the wrappers call this too.
void start_process();

// False when nobody is recording, and in the child of a vfork, whose memory is its parent's.
bool is_profiled_process();

// Has `flush` called when the process exits, while the agent can still send messages.
// It must be async-signal-safe, as _exit is.
void before_stop(void (*flush)());

}  // namespace cofactor::profiler::inject
