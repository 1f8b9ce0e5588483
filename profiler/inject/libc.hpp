// The functions that this library wraps, as the program would have found them without it.
#pragma once

#include <pthread.h>
#include <spawn.h>
#include <threads.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#define COFACTOR_WRAPPED_FUNCTIONS(X) \
  X(pthread_create)                   \
  X(thrd_create)                      \
  X(_exit)                            \
  X(sigaction)                        \
  X(signal)                           \
  X(__sysv_signal)                    \
  X(pthread_sigmask)                  \
  X(sigtimedwait)                     \
  X(execve)                           \
  X(execvpe)                          \
  X(execveat)                         \
  X(fexecve)                          \
  X(posix_spawn)                      \
  X(posix_spawnp)                     \
  X(system)                           \
  X(popen)

namespace cofactor::profiler::inject {

struct Libc {
#define COFACTOR_DECLARE(name) decltype(&::name) name;
  COFACTOR_WRAPPED_FUNCTIONS(COFACTOR_DECLARE)
#undef COFACTOR_DECLARE
};

// All are looked up at once, before main, since dlsym is not safe in a handler or after vfork.
const Libc& libc();

}  // namespace cofactor::profiler::inject
