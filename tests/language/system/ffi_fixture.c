// C functions for ffi-tests.factor: each way that the ABI passes a value.
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  float x, y, z;
} Floats;
typedef struct {
  int32_t count;
  double weight;
} Mixed;
typedef struct {
  int64_t values[5];
} Large;
typedef struct {
  uint8_t red, green, blue;
} Color;
typedef union {
  float real;
  uint32_t bits;
} Pun;
typedef struct __attribute__((packed)) {
  int8_t tag;
  int32_t value;
} Packed;
typedef struct {
  uint32_t low : 3;
  int32_t middle : 7;
  uint32_t high : 30;
} Bits;

int32_t fixture_counter = 5;

int32_t read_counter(void) { return fixture_counter; }
bool negate(bool value) { return !value; }
int8_t narrow(int32_t value) { return (int8_t)value; }
uint64_t complement(uint64_t value) { return ~value; }

double weigh_many(int a, double b, long c, float d, short e, double f, int g, int h, int i, int j,
                  double k, double l, double m, double n, double o, float p, char q) {
  return a + 2 * b + 3.0 * (double)c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j +
         11 * k + 12 * l + 13 * m + 14 * n + 15 * o + 16 * p + 17 * q;
}

double sum_doubles(int count, ...) {
  va_list values;
  va_start(values, count);
  double sum = 0;
  while (count-- > 0) sum += va_arg(values, double);
  va_end(values);
  return sum;
}

Floats scale_floats(Floats v, float by) { return (Floats){v.x * by, v.y * by, v.z * by}; }
Mixed bump_mixed(const char* text, Mixed m) { return (Mixed){m.count + text[0], m.weight * 2}; }
Color invert_color(Color c) { return (Color){~c.red, ~c.green, ~c.blue}; }
uint32_t pun_bits(Pun pun) { return pun.bits; }
Packed bump_packed(Packed p) { return (Packed){(int8_t)(p.tag + 1), p.value + 1}; }
Bits bump_bits(Bits b) { return (Bits){b.low + 1, b.middle - 1, b.high + 1}; }

Large reverse_large(Large from) {
  Large to;
  for (int i = 0; i < 5; ++i) to.values[i] = from.values[4 - i];
  return to;
}

int apply_int(int (*function)(int), int value) { return function(value) + 1; }
Mixed apply_mixed(Mixed (*function)(Mixed, Large), Mixed m, Large l) { return function(m, l); }

// Writes to the buffer after the callback, which may have collected garbage.
void fill_after(void (*function)(void), uint8_t* buffer) {
  function();
  buffer[0] = 42;
}
