// Arithmetic, copies and random numbers, as elementwise kernels made for each mix of types.
#pragma once

#include "gpu/operations/signature.hpp"

namespace cofactor::gpu {

// The numbers are those of the C API.
enum class Operation : std::uint8_t {
  kCopy,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kQuotient,
  kModulo,
  kPower,
  kMinimum,
  kMaximum,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kEqual,
  kNotEqual,
  kAnd,
  kOr,
  kXor,
  kNot,
  kNegate,
  kAbs,
  kSqrt,
  kExp,
  kLog,
  kSin,
  kCos,
  kTanh,
  kFloor,
  kCeiling,
  kConjugate,
  kRealPart,
  kImaginaryPart,
  kIsNan,
  kWhere,
};
constexpr int kOperationCount = static_cast<int>(Operation::kWhere) + 1;

struct OperationTypes {
  Type computed;
  Type result;
};

int arity(Operation operation);
// Arrays promote as in NumPy, and a number takes the arrays' type if it is of no higher kind.
OperationTypes operation_types(Operation operation, Operands inputs);

// Gives a new array. At least one input must be an array.
Array apply(Stream& stream, Operation operation, Operands inputs);
// Converts the result to the output's type.
void apply_into(Stream& stream, Operation operation, Operands inputs, const Array& output);

// Broadcasts, and converts as a C cast does.
void assign(Stream& stream, const Array& target, const Operand& source);
// A dense copy.
Array converted(Stream& stream, const Array& array, Type type);
// The array itself if it is dense.
Array densified(Stream& stream, const Array& array);
// A view if the strides allow one, or else a copy.
Array reshape(Stream& stream, const Array& array, const Dims& shape);

// Each element becomes its row-major index.
void fill_indices(Stream& stream, const Array& array);
// Reals in [0, 1); integers over their whole range.
void fill_uniform(Stream& stream, const Array& array, std::uint64_t seed);
void fill_normal(Stream& stream, const Array& array, std::uint64_t seed);
void fill_between(Stream& stream, const Array& array, const Scalar& low, const Scalar& high,
                  std::uint64_t seed);

// Copies between an array, of any strides, and row-major host memory. Both wait for the stream.
void upload(Stream& stream, const Array& array, const void* host);
void download(Stream& stream, const Array& array, void* host);

}  // namespace cofactor::gpu
