#include <cmath>
#include <random>

#include "gpu/operations/matrix_product.hpp"
#include "gpu/operations/scan.hpp"
#include "tests/gpu/device/fixture.hpp"

namespace cofactor::gpu {
namespace {

class Folds : public OnGpu {
 protected:
  Array filled(Type type, const Dims& shape, int value) {
    Array array = Array::empty(stream(), type, shape);
    assign(stream(), array, Scalar::integer(value));
    return array;
  }
};

TEST_F(Folds, AReductionMapsSeveralArrays) {
  Reduction distance(
      {"distance",
       {{"x", Type::kFloat32, kRead}, {"y", Type::kFloat32, kRead}, {"w", Type::kFloat32, kScalar}},
       "w * square(x - y)",
       "a + b",
       "0",
       "float square(float x) { return x * x; }"});
  const Array rows = counting(Type::kFloat32, {2, 3});
  const Array origin = vector_of(Type::kFloat32, {0, 1, 0});
  const Operand operands[] = {rows, origin, Scalar::integer(2)};
  const Array result = distance.run(stream(), operands, Dims{-1}, {Type::kFloat64});
  EXPECT_EQ(result.type, Type::kFloat64);
  EXPECT_EQ(read(result), (Numbers{8, 86}));
  EXPECT_REFUSED("the result's is { 3 }", distance.run(stream(), operands, Dims{0}, {{}, &result}));
}

TEST_F(Folds, ExtremesAndProducts) {
  const Array bytes = vector_of(Type::kInt8, {-128, -100, -3});
  EXPECT_EQ(read(reduce(stream(), Fold::kMaximum, bytes)), Numbers{-3});
  EXPECT_EQ(read(reduce(stream(), Fold::kProduct, bytes)), Numbers{-38400});
  EXPECT_EQ(read(scan(stream(), Fold::kProduct, bytes)), (Numbers{-128, 12800, -38400}));
  EXPECT_EQ(read(reduce(stream(), Fold::kMinimum, vector_of(Type::kUint32, {4294967295, 4e9}))),
            Numbers{4e9});
  EXPECT_EQ(read(reduce(stream(), Fold::kMaximum, vector_of(Type::kBool, {0, 0}))), Numbers{0});
  EXPECT_EQ(read(reduce(stream(), Fold::kMinimum, vector_of(Type::kBool, {1, 1}))), Numbers{1});
  EXPECT_TRUE(std::isnan(
      read(reduce(stream(), Fold::kMinimum, vector_of(Type::kFloat32, {1, NAN, 0})))[0]));
  EXPECT_EQ(read(reduce(stream(), Fold::kMean, counting(Type::kComplex128, {5}))), (Numbers{2, 0}));
}

TEST_F(Folds, HalvesAccumulateAsFloats) {
  EXPECT_EQ(read(reduce(stream(), Fold::kMean, filled(Type::kFloat16, {300}, 500))), Numbers{500});
  for (const Dims& shape : {Dims{6000}, Dims{6000, 4}}) {
    EXPECT_EQ(read(scan(stream(), Fold::kSum, filled(Type::kFloat16, shape, 1), 0)).back(), 6000);
  }
}

TEST_F(Folds, EmptyArraysWorkOnEveryAxis) {
  for (int empty = 0; empty < 3; ++empty) {
    Dims shape{2, 3, 4};
    shape[empty] = 0;
    const Array array = Array::empty(stream(), Type::kFloat32, shape);
    for (int number = 0; number < kOperationCount; ++number) {
      const Array mask = Array::empty(stream(), Type::kInt8, shape);
      const std::vector<Operand> inputs(arity(Operation(number)), mask);
      EXPECT_EQ(apply(stream(), Operation(number), inputs).shape, shape);
    }
    fill_normal(stream(), array, 1);
    EXPECT_EQ(read(reduce(stream(), Fold::kSum, array)), Numbers{0});
    EXPECT_EQ(scan(stream(), Fold::kSum, array).shape, Dims{0});
    EXPECT_EQ(read(matrix_product(stream(), array, counting(Type::kFloat32, {shape[2]}))),
              Numbers(shape[0] * shape[1], 0));
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t results = shape.without(axis).product();
      EXPECT_EQ(read(reduce(stream(), Fold::kSum, array, Dims{axis})), Numbers(results, 0));
      EXPECT_EQ(read(reduce(stream(), Fold::kProduct, array, Dims{axis})), Numbers(results, 1));
      EXPECT_EQ(scan(stream(), Fold::kProduct, array, axis).shape, shape);
      if (axis == empty) {
        EXPECT_REFUSED("of no elements", reduce(stream(), Fold::kMaximum, array, Dims{axis}));
      } else {
        EXPECT_EQ(reduce(stream(), Fold::kMinimum, array, Dims{axis}).shape, shape.without(axis));
      }
    }
  }
}

TEST_F(Folds, AnOutputMayOverlapItsInput) {
  const std::int64_t side = emulated() ? 64 : 1024;
  for (const int axis : {0, 1}) {
    const Array square = counting(Type::kFloat64, {side, side});
    for (const Array& alias :
         {square, square.with(square.transposed()), cut(square, axis, {{}, {}, -1})}) {
      const Numbers expected = read(scan(stream(), Fold::kMinimum, alias, axis));
      scan(stream(), Fold::kMinimum, alias, axis, {{}, &square});
      EXPECT_TRUE(read(square) == expected);
      fill_uniform(stream(), square, 1);
    }
    const Array row = square.with(square.indexed(0, 1));
    const Numbers expected = read(reduce(stream(), Fold::kSum, square, Dims{axis}));
    reduce(stream(), Fold::kSum, square, Dims{axis}, {{}, &row});
    EXPECT_TRUE(read(row) == expected);
  }
}

// Each element is a function x -> m x + c, in two 32-bit halves, and the operator composes them.
TEST_F(Folds, AScanKeepsItsOperandsOrder) {
  Scan compose("compose", "(a >> 32) * (b >> 32) << 32 | uint32_t(a * (b >> 32) + b)");
  const std::int64_t big = emulated() ? 40001 : 5000001;
  std::mt19937_64 random(1);
  for (const Dims& shape :
       {Dims{1, big, 1}, Dims{3, big / 3 * 2, 1}, Dims{1, big / 2, 2}, Dims{1, big / 7, 7},
        Dims{70, 333, 1}, Dims{5, 77, 66}, Dims{2100, 3, 1}}) {
    std::vector<std::uint64_t> values(shape.product());
    for (std::uint64_t& value : values) value = random() | std::uint64_t{1} << 32;
    const Array array = Array::empty(stream(), Type::kUint64, shape);
    upload(stream(), array, values.data());
    compose.run(stream(), array, 1, {{}, &array});
    for (std::int64_t flat = 0; flat < shape.product(); ++flat) {
      if (flat / shape[2] % shape[1] == 0) continue;
      const std::uint64_t a = values[flat - shape[2]], b = values[flat];
      values[flat] = (a >> 32) * (b >> 32) << 32 | static_cast<std::uint32_t>(a * (b >> 32) + b);
    }
    EXPECT_TRUE(read_as<std::uint64_t>(array) == values) << shape.text();
  }
}

TEST_F(Folds, FloatSumsRepeatBitForBit) {
  const Array values = Array::empty(stream(), Type::kFloat32, {emulated() ? 50000 : 20000003});
  fill_uniform(stream(), values, 5);
  const auto scanned = read_as<float>(scan(stream(), Fold::kSum, values));
  const Numbers total = read(reduce(stream(), Fold::kSum, values));
  const double exact = read(reduce(stream(), Fold::kSum, values, {}, {Type::kFloat64}))[0];
  EXPECT_NEAR(total[0] / exact, 1, 1e-6);
  EXPECT_NEAR(scanned.back() / exact, 1, 1e-5);
  for (int repeat = 0; repeat < 3; ++repeat) {
    EXPECT_TRUE(read_as<float>(scan(stream(), Fold::kSum, values)) == scanned);
    EXPECT_EQ(read(reduce(stream(), Fold::kSum, values)), total);
  }
}

class Huge : public Folds {
 protected:
  void SetUp() override {
    Folds::SetUp();
    if (!IsSkipped() && pool().available_bytes() < (std::size_t{24} << 30)) {
      GTEST_SKIP() << "this needs 24 GiB on the GPU";
    }
  }

  void TearDown() override {
    if (!IsSkipped()) pool().trim();
  }

  double total(const Array& array) { return read(reduce(stream(), Fold::kSum, array))[0]; }

  // Of i mod 256, for i below `count`.
  static double total_of_ramp(std::int64_t count) {
    const std::int64_t total = count / 256 * (255 * 128) + count % 256 * (count % 256 - 1) / 2;
    return static_cast<double>(total);
  }
};

TEST_F(Huge, LinesPass2To31And2To32) {
  for (const int bits : {31, 32}) {
    for (const int extra : {-1, 0, 1}) {
      const std::int64_t count = (std::int64_t{1} << bits) + extra;
      const Array ramp = Array::empty(stream(), Type::kUint8, {count});
      fill_indices(stream(), ramp);
      EXPECT_EQ(total(ramp), total_of_ramp(count));
      EXPECT_EQ(total(cut(ramp, 0, {-1, 0, -1})), total_of_ramp(count));
      const Array ones = filled(Type::kUint8, {count}, 1);
      scan(stream(), Fold::kSum, ones, {}, {{}, &ones});
      apply_into(stream(), Operation::kSubtract, std::vector<Operand>{ones, ramp}, ones);
      EXPECT_EQ(total(ones), count);
      EXPECT_EQ(read(reduce(stream(), Fold::kMaximum, ones)), Numbers{1});
    }
  }
}

TEST_F(Huge, ATransposedArrayPasses2To32) {
  constexpr std::int64_t kRows = 65537, kColumns = 65539;
  const Array ramp = Array::empty(stream(), Type::kUint8, {kRows, kColumns});
  fill_indices(stream(), ramp);
  const Array turned = Array::empty(stream(), Type::kUint8, {kColumns, kRows});
  fill_indices(stream(), turned.with(turned.transposed()));
  const Array same = compute(Operation::kEqual, {ramp.with(ramp.transposed()), turned});
  EXPECT_EQ(total(same), kRows * kColumns);
}

TEST_F(Huge, OnlyRowsTimesColumnsPass2To31And2To32) {
  for (const Dims& shape :
       {Dims{46341, 46341}, Dims{65535, 65537}, Dims{65536, 65536}, Dims{641, 6700417}}) {
    for (const int axis : {0, 1}) {
      const Array ones = filled(Type::kUint8, shape, 1);
      EXPECT_TRUE(read(reduce(stream(), Fold::kSum, ones, Dims{axis})) ==
                  Numbers(shape[1 - axis], shape[axis]));
      scan(stream(), Fold::kSum, ones, axis, {{}, &ones});
      EXPECT_EQ(total(ones), total_of_ramp(shape[axis] + 1) * shape[1 - axis]);
      Dims line{1, 1};
      line[axis] = shape[axis];
      const Array ramp = Array::empty(stream(), Type::kUint8, line);
      fill_indices(stream(), ramp);
      apply_into(stream(), Operation::kSubtract, std::vector<Operand>{ones, ramp}, ones);
      EXPECT_EQ(total(ones), shape.product());
    }
  }
}

}  // namespace
}  // namespace cofactor::gpu
