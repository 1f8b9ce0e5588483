// The ready-made operations that C lacks, or leaves undefined for some integers.
#pragma once

#include <cofactor/numbers.cuh>

namespace cf {

template <class T>
constexpr bool is_integer = !is_real<T> && !is_complex<T>;

template <class T>
auto magnitude(T a) {
  if constexpr (is_integer<T>) {
    return T(a < 0 ? 0 - uint64_t(a) : a);
  } else if constexpr (is_real<T>) {
    return fabs(a);
  } else {
    return abs(a);
  }
}

template <class T>
T quotient(T a, T b) {
  if constexpr (is_integer<T>) {
    if (b == 0) return 0;
    return b < 0 && b == T(-1) ? T(0 - uint64_t(a)) : T(a / b);
  } else {
    return trunc(a / b);
  }
}

template <class T>
T modulo(T a, T b) {
  if constexpr (is_integer<T>) {
    return b == 0 || (b < 0 && b == T(-1)) ? T(0) : T(a % b);
  } else {
    return fmod(a, b);
  }
}

// An integer's negative power is truncated toward zero.
template <class T>
T power(T a, T b) {
  if constexpr (is_integer<T>) {
    if (b < 0 && a != 1 && a != T(-1)) return 0;
    uint64_t result = 1, square = a;
    for (uint64_t rest = b; rest != 0; rest /= 2, square *= square) {
      if (rest % 2 != 0) result *= square;
    }
    return T(result);
  } else {
    return pow(a, b);
  }
}

template <class T>
T round_down(T a) {
  if constexpr (is_real<T>) a = floor(a);
  return a;
}

template <class T>
T round_up(T a) {
  if constexpr (is_real<T>) a = ceil(a);
  return a;
}

template <class T>
T imaginary_part(complex<T> z) {
  return z.im;
}

template <class T>
T imaginary_part(T) {
  return 0;
}

template <class T>
T conjugate(T a) {
  if constexpr (is_complex<T>) a.im = -a.im;
  return a;
}

template <class T>
T complement(T a) {
  if constexpr (is_same<T, bool>) {
    return !a;
  } else {
    return ~a;
  }
}

}  // namespace cf
