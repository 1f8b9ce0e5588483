// Philox 4x32-10 (Salmon, Moraes, Dror and Shaw). An element's value depends only on the seed and
// its index, whatever the array's strides or the GPU.
#pragma once

#include <cofactor/numbers.cuh>

namespace cf {

struct RandomBits {
  uint64_t low, high;
};

inline RandomBits philox(uint64_t seed, uint64_t index) {
  uint32_t c0 = index, c1 = index >> 32, c2 = 0, c3 = 0, k0 = seed, k1 = seed >> 32;
#pragma unroll
  for (int round = 0; round < 10; ++round, k0 += 0x9e3779b9, k1 += 0xbb67ae85) {
    const uint64_t p0 = uint64_t(0xd2511f53) * c0, p1 = uint64_t(0xcd9e8d57) * c2;
    c0 = uint32_t(p1 >> 32) ^ c1 ^ k0;
    c1 = p1;
    c2 = uint32_t(p0 >> 32) ^ c3 ^ k1;
    c3 = p0;
  }
  return {uint64_t(c1) << 32 | c0, uint64_t(c3) << 32 | c2};
}

// In [0, 1), with no more digits than T keeps, so that it never rounds up to 1.
template <class T>
auto unit_interval(uint64_t bits) {
  if constexpr (is_same<T, double>) {
    return (bits >> 11) * 0x1p-53;
  } else if constexpr (is_same<T, float>) {
    return uint32_t(bits >> 40) * 0x1p-24f;
  } else {
    return uint32_t(bits >> 53) * 0x1p-11f;
  }
}

template <class T>
T uniform(RandomBits bits) {
  if constexpr (is_complex<T>) {
    using Part = decltype(T().re);
    return {unit_interval<Part>(bits.low), unit_interval<Part>(bits.high)};
  } else if constexpr (is_real<T>) {
    return T(unit_interval<T>(bits.low));
  } else {
    return T(is_same<T, bool> ? bits.low & 1 : bits.low);
  }
}

// Box and Muller's method. A complex number's two parts share the variance of 1.
template <class T>
T normal(RandomBits bits) {
  if constexpr (is_same<T, double> || is_same<T, complex128>) {
    const double energy = -log(1 - unit_interval<double>(bits.low));
    const double turn = 2 * unit_interval<double>(bits.high);
    if constexpr (is_complex<T>) return T(cospi(turn), sinpi(turn)) * sqrt(energy);
    return T(sqrt(2 * energy) * cospi(turn));
  } else {
    const float energy = -logf((bits.low | 1) * 0x1p-64f);
    const float turn = 2 * unit_interval<float>(bits.high);
    if constexpr (is_complex<T>) return T(cospif(turn), sinpif(turn)) * sqrtf(energy);
    return T(sqrtf(2 * energy) * cospif(turn));
  }
}

// From low to high inclusive, by scaling all 128 bits.
template <class T>
T between(RandomBits bits, T low, T high) {
  const uint64_t span = uint64_t(high) - uint64_t(low) + 1;
  if (span == 0) return T(bits.low);
  const uint64_t middle = bits.low * span, carry = middle + __umul64hi(bits.high, span) < middle;
  return T(uint64_t(low) + __umul64hi(bits.low, span) + carry);
}

}  // namespace cf
