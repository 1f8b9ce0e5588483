/* The header must serve a C program. */
#include <string.h>

#include "cofactor/profiler.h"

/* Profiles `work`, saves it, and gives the ticks whose stacks hold a function with that name. */
long ticks_from_c(void (*work)(void), const char* name, const char* path) {
  cofactor_options options = {.rate = 5000, .clock = COFACTOR_CLOCK_CPU};
  cofactor_profile* profile = cofactor_start(&options);
  cofactor_samples all;
  long ticks = 0;
  work();
  if (cofactor_stop(profile) || cofactor_save(profile, path) ||
      cofactor_get_samples(profile, &all)) {
    return -1;
  }
  for (const cofactor_sample* sample = all.samples; sample < all.samples + all.count; ++sample) {
    for (uint64_t i = sample->begin; i < sample->end; ++i) {
      cofactor_frame frame;
      cofactor_get_frame(profile, all.frames[i], &frame);
      if (strcmp(frame.name, name) == 0) ticks += sample->total;
    }
  }
  cofactor_free(profile);
  return ticks;
}
