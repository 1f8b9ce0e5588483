// The watcher is a thread that does what no signal may: it finds new threads, and takes the stacks
// of threads that are blocked, from outside, so that no wait is ever interrupted.
//
// It sleeps while the program computes. Each sample moves its thread's deadline on, so the deadline
// passes only when samples stop; the watcher then looks once a period for as long as waits go on.
#pragma once

#include <cstdint>

#include "profiler/agent/sampled_thread.hpp"

namespace cofactor::profiler::agent {

// Gives 0 or an errno, and sets current_run.watcher. It does nothing until the agent is running.
int start_watcher();
void stop_watcher();
// Frees its memory, once its thread is gone: after a fork, say.
void forget_watcher();

// These need the lock of the table of threads.
void look_for_waits_now();
bool repeat_last_wait(SampledThread& thread, int64_t wait_ns);

}  // namespace cofactor::profiler::agent
