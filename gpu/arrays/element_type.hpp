#pragma once

#include <cstdint>
#include <string>

namespace cofactor::gpu {

// The numbers are those of the C API.
enum class Type : std::uint8_t {
  kBool,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
};
constexpr int kTypeCount = 14;

// In rising order of what a kind can hold.
enum class Kind : std::uint8_t { kBool, kInteger, kReal, kComplex };

struct TypeInfo {
  const char* name;
  const char* c_name;
  int size;
  Kind kind;
  char npy_letter;
};

inline constexpr TypeInfo kTypeInfo[kTypeCount] = {
    {"bool8", "bool", 1, Kind::kBool, 'b'},
    {"int8", "int8_t", 1, Kind::kInteger, 'i'},
    {"uint8", "uint8_t", 1, Kind::kInteger, 'u'},
    {"int16", "int16_t", 2, Kind::kInteger, 'i'},
    {"uint16", "uint16_t", 2, Kind::kInteger, 'u'},
    {"int32", "int32_t", 4, Kind::kInteger, 'i'},
    {"uint32", "uint32_t", 4, Kind::kInteger, 'u'},
    {"int64", "int64_t", 8, Kind::kInteger, 'i'},
    {"uint64", "uint64_t", 8, Kind::kInteger, 'u'},
    {"float16", "float16", 2, Kind::kReal, 'f'},
    {"float32", "float", 4, Kind::kReal, 'f'},
    {"float64", "double", 8, Kind::kReal, 'f'},
    {"complex64", "complex64", 8, Kind::kComplex, 'c'},
    {"complex128", "complex128", 16, Kind::kComplex, 'c'},
};

constexpr const TypeInfo& info(Type type) { return kTypeInfo[static_cast<int>(type)]; }
constexpr int size_of(Type type) { return info(type).size; }
constexpr Kind kind_of(Type type) { return info(type).kind; }
constexpr const char* name_of(Type type) { return info(type).name; }
constexpr bool is_unsigned(Type type) { return info(type).npy_letter == 'u'; }
// Halves are computed and accumulated as floats.
constexpr Type widen_half(Type type) { return type == Type::kFloat16 ? Type::kFloat32 : type; }

Type type_numbered(std::int64_t number);
// The smallest type that holds both, by NumPy's rules.
Type promote(Type a, Type b);
// The type of a complex number's parts; any other type itself.
Type part_type(Type type);

std::uint16_t half_from_double(double value);
double half_to_double(std::uint16_t bits);

// A number from the host. It has a kind but no width, so it takes an array's type where it can.
struct Scalar {
  static Scalar boolean(bool value) { return {Kind::kBool, value ? 1 : 0, value ? 1.0 : 0.0, 0}; }
  static Scalar integer(__int128 value) {
    return {Kind::kInteger, value, static_cast<double>(value), 0};
  }
  static Scalar real(double value) { return {Kind::kReal, 0, value, 0}; }
  static Scalar complex(double re, double im) { return {Kind::kComplex, 0, re, im}; }

  // False if a part, a fraction or an integer's high bits would be lost. Reals may round.
  [[nodiscard]] bool fits(Type type) const;
  // Writes size_of(type) bytes. Throws, naming `what`, unless it fits.
  void encode(Type type, void* bytes, const std::string& what) const;
  [[nodiscard]] Type natural_type() const;

  Kind kind = Kind::kInteger;
  __int128 whole = 0;
  double re = 0;
  double im = 0;
};

}  // namespace cofactor::gpu
