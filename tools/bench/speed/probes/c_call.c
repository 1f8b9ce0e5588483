/* The floor for c_call.factor: the same calls from C, which must be built with -fno-builtin. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

int main(void) {
  long best = -1;
  volatile long result = 0;
  for (int run = 0; run < 5; ++run) {
    long start = now();
    long total = 0;
    for (int i = 0; i < 50000000; ++i) total += abs(i);
    result += total;
    long elapsed = now() - start;
    if (best < 0 || elapsed < best) best = elapsed;
  }
  printf("%ld\n", best);
  return 0;
}
