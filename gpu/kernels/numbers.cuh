// The types and constants that users' expressions may name. NVRTC has no standard headers.
#pragma once

#include <cofactor/intrinsics.cuh>

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define FLT_MAX 3.402823466e+38f
#define DBL_MAX 1.7976931348623158e+308
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295u
#define LLONG_MAX 9223372036854775807ll
#define LLONG_MIN (-LLONG_MAX - 1)
#define M_PI 3.14159265358979323846

namespace cf {

template <class A, class B>
constexpr bool is_same = false;
template <class A>
constexpr bool is_same<A, A> = true;

template <bool Condition, class T>
struct Only {};
template <class T>
struct Only<true, T> {
  using type = T;
};

template <class T>
using Itself = typename Only<true, T>::type;

}  // namespace cf

// Arithmetic on two halves rounds to a half; with anything else, a half acts as a float.
struct float16 {
  unsigned short bits;

  float16() = default;
  explicit float16(double value) : bits(cf::round_to_half(value)) {}
  template <class T>
  explicit float16(T value) : bits(cf::round_to_half(static_cast<float>(value))) {}
  template <class T>
  float16& operator=(T value) {
    return *this = float16(value);
  }
  operator float() const { return cf::half_to_float(bits); }
};

template <class T>
struct alignas(2 * sizeof(T)) complex {
  T re, im;

  complex() = default;
  complex(T re, T im = 0) : re(re), im(im) {}
  template <class U>
  complex(complex<U> z) : re(z.re), im(z.im) {}
  T real() const { return re; }
  T imag() const { return im; }

  friend complex operator-(complex z) { return {-z.re, -z.im}; }
  friend complex operator+(complex a, complex b) { return {a.re + b.re, a.im + b.im}; }
  friend complex operator-(complex a, complex b) { return {a.re - b.re, a.im - b.im}; }
  friend complex operator*(complex a, complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  // Smith's method, which does not overflow in the denominator.
  friend complex operator/(complex a, complex b) {
    if (b.im == 0) return {a.re / b.re, a.im / b.re};
    if (fabs(b.re) >= fabs(b.im)) {
      const T ratio = b.im / b.re, scale = b.re + b.im * ratio;
      return {(a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale};
    }
    const T ratio = b.re / b.im, scale = b.re * ratio + b.im;
    return {(a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale};
  }
  friend bool operator==(complex a, complex b) { return a.re == b.re && a.im == b.im; }
  friend bool operator!=(complex a, complex b) { return !(a == b); }

  friend T abs(complex z) { return hypot(z.re, z.im); }
  friend T arg(complex z) { return atan2(z.im, z.re); }
  friend complex conj(complex z) { return {z.re, -z.im}; }
  friend complex exp(complex z) {
    const T size = ::exp(z.re);
    return {size * ::cos(z.im), z.im == 0 ? z.im : size * ::sin(z.im)};
  }
  friend complex log(complex z) { return {::log(abs(z)), arg(z)}; }
  friend complex sqrt(complex z) {
    if (z == T(0)) return {0, z.im};
    const T large = ::sqrt(abs(z) / 2 + fabs(z.re) / 2), small = fabs(z.im) / (2 * large);
    return {z.re >= 0 ? large : small, copysign(z.re >= 0 ? small : large, z.im)};
  }
  friend complex pow(complex a, complex b) {
    if (b == T(0)) return 1;
    return a == T(0) && b.re > 0 ? a : exp(b * log(a));
  }
  friend complex sin(complex z) { return {::sin(z.re) * cosh(z.im), ::cos(z.re) * sinh(z.im)}; }
  friend complex cos(complex z) { return {::cos(z.re) * cosh(z.im), -::sin(z.re) * sinh(z.im)}; }
  friend complex tanh(complex z) {
    const T h = ::tanh(z.re), t = tan(z.im);
    return complex(h, t) / complex(1, h * t);
  }
};

typedef complex<float> complex64;
typedef complex<double> complex128;

#define CF_DEFINE_OPERATOR(op)                                                \
  template <class T>                                                          \
  typename cf::Only<cf::is_same<T, float16>, T>::type operator op(T a, T b) { \
    return float16(static_cast<float>(a) op static_cast<float>(b));           \
  }                                                                           \
  template <class T>                                                          \
  float16& operator op##=(float16& a, T b) {                                  \
    return a = static_cast<float>(a) op b;                                    \
  }                                                                           \
  template <class T>                                                          \
  complex<T>& operator op##=(complex<T>& a, cf::Itself<complex<T>> b) {       \
    return a = a op b;                                                        \
  }
CF_DEFINE_OPERATOR(+)
CF_DEFINE_OPERATOR(-)
CF_DEFINE_OPERATOR(*)
CF_DEFINE_OPERATOR(/)
#undef CF_DEFINE_OPERATOR

namespace cf {

template <class T>
constexpr bool is_complex = is_same<T, complex64> || is_same<T, complex128>;
template <class T>
constexpr bool is_real = is_same<T, float> || is_same<T, double> || is_same<T, float16>;

// A complex number loses its imaginary part, except on its way to a truth value.
template <class To, class From>
To convert(From value) {
  if constexpr (is_same<To, From>) {
    return value;
  } else if constexpr (is_same<From, float16>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (is_same<To, bool>) {
    return value != From(0);
  } else if constexpr (is_complex<From> && !is_complex<To>) {
    return To(value.re);
  } else {
    return To(value);
  }
}

template <class T>
T highest() {
  if constexpr (is_real<T>) {
    return T(INFINITY);
  } else {
    return T(T(-1) > T(0) ? ~0ull : ~0ull >> (65 - 8 * sizeof(T)));
  }
}

template <class T>
T lowest() {
  if constexpr (is_real<T>) {
    return T(-INFINITY);
  } else {
    return T(T(-1) > T(0) ? 0 : -1 - highest<T>());
  }
}

// A NaN wins.
template <class T>
T minimum(T a, T b) {
  return a < b || a != a ? a : b;
}

template <class T>
T maximum(T a, T b) {
  return a > b || a != a ? a : b;
}

}  // namespace cf
