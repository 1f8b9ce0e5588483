#pragma once

#include <time.h>

static inline double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Uses this much of the thread's CPU time, however loaded the machine is. */
__attribute__((always_inline)) static inline void burn(double seconds) {
  for (double end = thread_seconds() + seconds; thread_seconds() < end;) {
    for (volatile int i = 0; i < 20000; ++i) continue;
  }
}

#define BURNER(name, seconds)                            \
  __attribute__((noinline)) void* name(void* argument) { \
    burn(seconds);                                       \
    return argument;                                     \
  }
