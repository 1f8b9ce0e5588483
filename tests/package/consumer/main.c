/* Profiles itself through the installed library, and prints each sample's innermost function. */
#include <cofactor/profiler.h>
#include <stdio.h>
#include <time.h>

static void consumer_work(void) {
  for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) {
    for (volatile int i = 0; i < 100000; ++i) continue;
  }
}

int main(void) {
  cofactor_options options = {.clock = COFACTOR_CLOCK_CPU};
  cofactor_profile* profile = cofactor_start(&options);
  consumer_work();
  cofactor_samples all;
  if (profile == NULL || cofactor_stop(profile) != 0 ||
      cofactor_save(profile, "consumer.cprof") != 0 || cofactor_get_samples(profile, &all) != 0) {
    fprintf(stderr, "%s\n", cofactor_last_error());
    return 1;
  }
  for (size_t i = 0; i < all.count; ++i) {
    cofactor_frame innermost;
    if (all.samples[i].begin == all.samples[i].end) continue;
    cofactor_get_frame(profile, all.frames[all.samples[i].begin], &innermost);
    puts(innermost.name);
  }
  cofactor_free(profile);
  return 0;
}
