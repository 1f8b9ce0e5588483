/* Built twice, with SPINNER as two names. The tests know its line numbers. */
static inline __attribute__((always_inline)) void inlined_loop(long rounds) {
  while (rounds-- > 0) __asm__ volatile("");
}

__attribute__((noinline)) static void SPINNER(long rounds) { inlined_loop(rounds); }

void spin(long rounds) {
  SPINNER(rounds);
  __asm__ volatile("");
}
