#include "gpu/operations/matrix_product.hpp"

#include <limits>
#include <map>

#include "gpu/driver/cublas.hpp"
#include "gpu/operations/ready_made.hpp"
#include "gpu/operations/reduction.hpp"

namespace cofactor::gpu {
namespace {

constexpr std::int64_t kLargestBlasExtent = std::numeric_limits<int>::max();
constexpr std::size_t kBlasWorkspaceBytes = std::size_t{32} << 20;

Array with_unit_axis(const Array& array, int position) {
  Dims shape;
  for (int axis = 0; axis <= array.rank(); ++axis) {
    if (axis == position) shape.push_back(1);
    if (axis < array.rank()) shape.push_back(array.shape[axis]);
  }
  return array.with(*array.reshaped(shape));
}

Dims leading_axes(const Array& matrices) {
  return Dims(std::span(matrices.shape.begin(), matrices.rank() - 2));
}

Dims with_matrix(Dims batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

// As { batch rows columns }.
Array stack_of(Stream& stream, const Array& matrices, const Dims& batch, Type type) {
  const std::int64_t rows = matrices.shape[matrices.rank() - 2];
  const std::int64_t columns = matrices.shape[matrices.rank() - 1];
  const Array typed = matrices.type == type ? matrices : converted(stream, matrices, type);
  return reshape(stream, typed.with(typed.broadcast_to(with_matrix(batch, rows, columns))),
                 {batch.product(), rows, columns});
}

void multiply_by_reduction(Stream& stream, const Array& left, const Array& right,
                           const Array& output) {
  static auto& reductions = *new std::map<Type, Reduction>;
  const Type type = output.type;
  const ReductionSpec spec{fmt::format("matrix_product_{}", name_of(type)),
                           {{"x", type, kRead}, {"y", type, kRead}},
                           "x * y",
                           "a + b",
                           "0"};
  const Array rows = with_unit_axis(left, 3);
  const Array columns = with_unit_axis(right, 1);
  const Operand operands[] = {rows, columns};
  reductions.try_emplace(type, spec).first->second.run(stream, operands, Dims{2}, {type, &output});
}

// Copies the stack into `stack` if cuBLAS cannot read it as it lies.
cublas::Matrices describe_stack(Stream& stream, Array& stack) {
  for (const bool transposed : {false, true}) {
    const int inner = transposed ? 1 : 2;
    const int outer = 3 - inner;
    const std::int64_t pitch = stack.shape[outer] == 1 ? stack.shape[inner] : stack.strides[outer];
    const std::int64_t step = stack.shape[0] == 1 ? 0 : stack.strides[0];
    if ((stack.shape[inner] == 1 || stack.strides[inner] == 1) && pitch >= stack.shape[inner] &&
        pitch <= kLargestBlasExtent && step >= 0) {
      return {stack.use_on(stream), transposed, static_cast<int>(pitch), step};
    }
  }
  stack = converted(stream, stack, stack.type);
  return describe_stack(stream, stack);
}

void multiply_with_cublas(Stream& stream, Array left, Array right, Array output) {
  const Type computed = widen_half(output.type);
  alignas(16) char one[16];
  Scalar::integer(1).encode(computed, one, "one");
  const auto workspace = Buffer::allocate(stream, kBlasWorkspaceBytes);
  constexpr cublas::DataType kDataTypes[] = {cublas::kHalf, cublas::kFloat, cublas::kDouble,
                                             cublas::kComplexFloat, cublas::kComplexDouble};
  // cuBLAS is column-major, so it is given the transposed product, with the factors swapped.
  const cublas::Product product{
      kDataTypes[static_cast<int>(output.type) - static_cast<int>(Type::kFloat16)],
      static_cast<int>(output.shape[2]),
      static_cast<int>(output.shape[1]),
      static_cast<int>(left.shape[2]),
      static_cast<int>(output.shape[0]),
      describe_stack(stream, right),
      describe_stack(stream, left),
      describe_stack(stream, output),
      one,
      workspace->use_on(stream),
      kBlasWorkspaceBytes};
  stream.device().activate();
  cublas::multiply(stream.device().index(), stream.handle(), product);
}

}  // namespace

Array matrix_product(Stream& stream, const Array& left, const Array& right) {
  const auto refuse_shapes = [&](const char* cause) {
    refuse("cannot multiply matrices of the shapes {} and {}: {}", left.shape.text(),
           right.shape.text(), cause);
  };
  if (left.rank() == 0 || right.rank() == 0) refuse_shapes("one has no axis");
  const Array a = left.rank() == 1 ? with_unit_axis(left, 0) : left;
  const Array b = right.rank() == 1 ? with_unit_axis(right, 1) : right;
  const std::int64_t rows = a.shape[a.rank() - 2];
  const std::int64_t depth = a.shape[a.rank() - 1];
  const std::int64_t columns = b.shape[b.rank() - 1];
  if (depth != b.shape[b.rank() - 2]) refuse_shapes("the inner extents differ");
  const std::optional<Dims> batch = broadcast_shapes(leading_axes(a), leading_axes(b));
  if (!batch) refuse_shapes("the leading axes do not broadcast");

  Dims shape = *batch;
  if (left.rank() > 1) shape.push_back(rows);
  if (right.rank() > 1) shape.push_back(columns);
  const Type type = promote(left.type, right.type);
  if (depth == 0) return Array::zeros(stream, type, shape);
  Array result = Array::empty(stream, type, shape);
  if (result.count() == 0) return result;

  const Array output = reshape(stream, result, {batch->product(), rows, columns});
  const Array left_stack = stack_of(stream, a, *batch, type);
  const Array right_stack = stack_of(stream, b, *batch, type);
  if (kind_of(type) >= Kind::kReal &&
      std::max({rows, depth, columns, batch->product()}) <= kLargestBlasExtent) {
    multiply_with_cublas(stream, left_stack, right_stack, output);
  } else {
    multiply_by_reduction(stream, left_stack, right_stack, output);
  }
  return result;
}

}  // namespace cofactor::gpu
