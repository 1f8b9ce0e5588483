#include "gpu/arrays/element_type.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "gpu/driver/error.hpp"

namespace cofactor::gpu {
namespace {

Type smallest_type(char npy_letter, int least_size) {
  for (int number = 0; number < kTypeCount; ++number) {
    const TypeInfo& candidate = kTypeInfo[number];
    if (candidate.npy_letter == npy_letter && candidate.size >= least_size) return Type(number);
  }
  return Type::kFloat64;
}

// The size of the narrowest float that holds the type, or that comes closest.
int float_size_for(Type type) {
  return kind_of(type) == Kind::kInteger ? std::min(8, 2 * size_of(type))
                                         : size_of(part_type(type));
}

void encode_real(double value, Type type, void* bytes) {
  const std::uint16_t half = type == Type::kFloat16 ? half_from_double(value) : 0;
  const auto single = static_cast<float>(value);
  if (type == Type::kFloat16) std::memcpy(bytes, &half, sizeof half);
  if (type == Type::kFloat32) std::memcpy(bytes, &single, sizeof single);
  if (type == Type::kFloat64) std::memcpy(bytes, &value, sizeof value);
}

std::string scalar_text(const Scalar& scalar) {
  if (scalar.kind == Kind::kComplex) return fmt::format("{}{:+}i", scalar.re, scalar.im);
  if (scalar.kind == Kind::kReal) return fmt::format("{:#}", scalar.re);
  return fmt::format("{}", scalar.whole);
}

}  // namespace

Type type_numbered(std::int64_t number) {
  if (number < 0 || number >= kTypeCount) refuse("there is no element type number {}", number);
  return Type(number);
}

Type part_type(Type type) {
  return kind_of(type) == Kind::kComplex ? smallest_type('f', size_of(type) / 2) : type;
}

Type promote(Type a, Type b) {
  if (a == b || b == Type::kBool) return a;
  if (a == Type::kBool) return b;
  const Kind kind = std::max(kind_of(a), kind_of(b));
  if (kind == Kind::kInteger) {
    if (is_unsigned(a) == is_unsigned(b)) return size_of(a) > size_of(b) ? a : b;
    const auto signed_size = [](Type type) { return size_of(type) * (is_unsigned(type) ? 2 : 1); };
    return smallest_type('i', std::max(signed_size(a), signed_size(b)));
  }
  const int size = std::max(float_size_for(a), float_size_for(b));
  return kind == Kind::kReal ? smallest_type('f', size) : smallest_type('c', 2 * size);
}

std::uint16_t half_from_double(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double size = std::fabs(value);
  if (std::isnan(value)) return sign | 0x7e00;
  if (size >= 65520) return sign | 0x7c00;
  const int exponent = std::max(-14, std::ilogb(size));
  // A significand that rounds up to 2048 carries into the exponent by itself.
  const int significand = static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return sign | (((exponent + 14) << 10) + significand);
}

double half_to_double(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

bool Scalar::fits(Type type) const {
  if (kind_of(type) >= Kind::kReal) return kind != Kind::kComplex || kind_of(type) == kind;
  if (kind >= Kind::kReal) return false;
  if (type == Type::kBool) return whole == 0 || whole == 1;
  const __int128 values = __int128{1} << (8 * size_of(type));
  const __int128 least = is_unsigned(type) ? 0 : -values / 2;
  return whole >= least && whole < least + values;
}

void Scalar::encode(Type type, void* bytes, const std::string& what) const {
  if (!fits(type)) refuse("{}: {} does not fit in {}", what, scalar_text(*this), name_of(type));
  if (kind_of(type) <= Kind::kInteger) {
    std::memcpy(bytes, &whole, size_of(type));
    return;
  }
  const Type part = part_type(type);
  encode_real(re, part, bytes);
  if (part != type) encode_real(im, part, static_cast<char*>(bytes) + size_of(part));
}

Type Scalar::natural_type() const {
  if (kind == Kind::kBool) return Type::kBool;
  if (kind == Kind::kInteger) return fits(Type::kInt64) ? Type::kInt64 : Type::kUint64;
  return kind == Kind::kReal ? Type::kFloat64 : Type::kComplex128;
}

}  // namespace cofactor::gpu
