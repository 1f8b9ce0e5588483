#include "gpu/operations/elementwise.hpp"

#include <cmath>
#include <complex>

#include "gpu/operations/matrix_product.hpp"
#include "tests/gpu/device/fixture.hpp"

namespace cofactor::gpu {
namespace {

using testing::DoubleNear;
using testing::NanSensitiveDoubleEq;
using testing::Pointwise;
using enum Operation;

class Elements : public OnGpu {};

TEST_F(Elements, AnExpressionSeesArraysScalarsItsIndexAndItsPreamble) {
  Elementwise kernel("blend",
                     {{"y", Type::kFloat32, kRead | kWrite},
                      {"a", Type::kFloat32, kScalar},
                      {"x", Type::kInt16, kRead},
                      {"place", Type::kInt32, kWrite}},
                     "y += a * twice(x); place = i", "int twice(int x) { return 2 * x; }");
  const Array y = counting(Type::kFloat32, {2, 3});
  const Array places = Array::empty(stream(), Type::kInt32, {3, 2});
  kernel.run(stream(), {y, Scalar::real(0.5), vector_of(Type::kInt16, {10, 20, 30}),
                        places.with(places.transposed())});
  EXPECT_EQ(read(y), (Numbers{10, 21, 32, 13, 24, 35}));
  EXPECT_EQ(read(places), (Numbers{0, 3, 1, 4, 2, 5}));
}

TEST_F(Elements, HalvesRoundAtEachStepUnlessSeenAsFloats) {
  const Array x = vector_of(Type::kFloat16, {2048});
  for (const bool as_float : {true, false}) {
    Elementwise kernel("round_trip", {{"x", Type::kFloat16, kRead}, {"y", Type::kFloat16, kWrite}},
                       "y = x + x / x - x", "", {true, true, as_float});
    const Array y = Array::empty(stream(), Type::kFloat16, {1});
    kernel.run(stream(), {x, y});
    EXPECT_EQ(read(y), Numbers{as_float ? 1.0 : 0.0});
  }
}

TEST_F(Elements, AnOutputMayOverlapItsInput) {
  const std::int64_t side = emulated() ? 70 : 1500;
  const auto check = [&](auto alias_of, auto target_of) {
    const Array base = counting(Type::kInt32, {side, side});
    const Array alias = alias_of(base);
    const Array target = target_of(base);
    const Numbers expected = read(compute(kAdd, {alias, target}));
    apply_into(stream(), kAdd, std::vector<Operand>{alias, target}, target);
    EXPECT_TRUE(read(target) == expected);
  };
  const auto whole = [](const Array& array) { return array; };
  const auto early = [](const Array& array) { return cut(array, 0, {0, -1}); };
  const auto late = [](const Array& array) { return cut(array, 0, {1, {}}); };
  check(early, late);
  check(late, early);
  check([](const Array& array) { return cut(array, 0, {{}, {}, -1}); }, whole);
  check([](const Array& array) { return array.with(array.transposed()); }, whole);
  check([](const Array& array) { return array.with(array.indexed(0, 1)); }, whole);
}

TEST_F(Elements, AWiderViewOfTheInputMayBeTheOutput) {
  const std::int64_t count = emulated() ? 3000 : 3000000;
  const Array wide = counting(Type::kInt32, {count});
  const Array narrow = cut(wide.with(wide.viewed_as(Type::kInt16)), 0, {0, count});
  const Numbers expected = read(narrow);
  assign(stream(), wide, narrow);
  EXPECT_TRUE(read(wide) == expected);
}

TEST_F(Elements, ContiguousArraysOfAnyLengthAndOffsetStayInBounds) {
  for (const std::int64_t count : {1, 3, 4, 5, 2047, 2048, 2049, 2052}) {
    for (const std::int64_t start : {4, 5}) {
      const Array base = counting(Type::kFloat32, {count + 9});
      Numbers expected = read(base);
      for (double& value : std::span(expected).subspan(start, count)) value += 0.5;
      const Array part = cut(base, 0, {start, start + count});
      apply_into(stream(), kAdd, std::vector<Operand>{part, Scalar::real(0.5)}, part);
      EXPECT_TRUE(read(base) == expected) << count << " from " << start;
    }
  }
}

TEST_F(Elements, TransposedCopiesFillTilesThatAreCutShort) {
  for (const Dims& shape : {Dims{16, 1, 16}, Dims{33, 1, 95}, Dims{70, 3, 17}}) {
    const Array base = counting(Type::kInt32, shape);
    Numbers expected;
    for (std::int64_t at = 0; at < shape.product(); ++at) {
      const std::int64_t first = at % shape[0];
      const std::int64_t middle = at / shape[0] % shape[1];
      const std::int64_t last = at / shape[0] / shape[1];
      expected.push_back((first * shape[1] + middle) * shape[2] + last);
    }
    EXPECT_TRUE(read(converted(stream(), base.with(base.transposed()), Type::kInt32)) == expected)
        << shape.text();
  }
}

TEST_F(Elements, EveryTypeSurvivesAConversionFromAndToEveryOther) {
  for (int from = 0; from < kTypeCount; ++from) {
    const Array source = vector_of(Type(from), {0, 1, 1, 0, 1});
    for (int to = from % 3; to < kTypeCount; to += emulated() ? kTypeCount : 3) {
      const Array there = converted(stream(), source, Type(to));
      EXPECT_EQ(read(converted(stream(), there, Type(from))), read(source)) << from << " " << to;
    }
  }
}

TEST_F(Elements, IntegerArithmeticIsDefinedEverywhere) {
  const Array a = vector_of(Type::kInt32, {7, -7, 3, -2147483648.0, -1, 2});
  const Array b = vector_of(Type::kInt32, {2, 2, 0, -1, -3, 10});
  EXPECT_EQ(read(compute(kQuotient, {a, b})), (Numbers{3, -3, 0, -2147483648.0, 0, 0}));
  EXPECT_EQ(read(compute(kModulo, {a, b})), (Numbers{1, -1, 0, 0, -1, 2}));
  EXPECT_EQ(read(compute(kPower, {a, b})), (Numbers{49, 49, 1, 0, -1, 1024}));
  EXPECT_EQ(read(compute(kDivide, {b, Scalar::integer(4)})),
            (Numbers{0.5, 0.5, 0, -0.25, -0.75, 2.5}));
  EXPECT_EQ(read(compute(kAbs, {b})), (Numbers{2, 2, 0, 1, 3, 10}));
  EXPECT_EQ(read(compute(kXor, {compute(kNot, {b}), compute(kOr, {b, compute(kAnd, {a, b})})})),
            Numbers(6, -1));
}

TEST_F(Elements, RealFunctionsMatchTheHosts) {
  const Numbers values{0.25, 1.5, 2.75};
  const std::pair<Operation, double (*)(double)> functions[] = {
      {kSqrt, std::sqrt}, {kExp, std::exp},   {kLog, std::log},     {kSin, std::sin},
      {kCos, std::cos},   {kTanh, std::tanh}, {kFloor, std::floor}, {kCeiling, std::ceil}};
  for (const auto& [operation, function] : functions) {
    Numbers expected = values;
    for (double& value : expected) value = function(value);
    EXPECT_THAT(read(compute(operation, {vector_of(Type::kFloat64, values)})),
                Pointwise(DoubleNear(1e-13), expected));
  }
}

TEST_F(Elements, ComplexFunctionsMatchTheHosts) {
  using Complex = std::complex<double>;
  const Complex z(-1.5, 0.75), w(0.5, -2);
  const Array a = Array::empty(stream(), Type::kComplex128, {1});
  assign(stream(), a, Scalar::complex(z.real(), z.imag()));
  const std::pair<Operation, Complex> cases[] = {
      {kMultiply, z * w}, {kDivide, z / w},      {kPower, std::pow(z, w)},
      {kSubtract, z - w}, {kSqrt, sqrt(z)},      {kExp, exp(z)},
      {kLog, log(z)},     {kSin, sin(z)},        {kCos, cos(z)},
      {kTanh, tanh(z)},   {kConjugate, conj(z)}, {kNegate, -z},
      {kAbs, abs(z)},     {kRealPart, z.real()}, {kImaginaryPart, z.imag()}};
  for (const auto& [operation, expected] : cases) {
    const Operand inputs[] = {a, Scalar::complex(w.real(), w.imag())};
    Numbers parts = read(apply(stream(), operation, Operands(inputs, arity(operation))));
    parts.resize(2);
    EXPECT_THAT(parts, Pointwise(DoubleNear(1e-13), {expected.real(), expected.imag()}))
        << static_cast<int>(operation);
  }
}

TEST_F(Elements, ComparisonsChooseAndNanSpreads) {
  const Array a = vector_of(Type::kFloat32, {1, 5, NAN});
  const Scalar two = Scalar::integer(2);
  EXPECT_EQ(read(compute(kWhere, {compute(kGreater, {a, two}), a, two})), (Numbers{2, 5, 2}));
  EXPECT_EQ(read(compute(kIsNan, {a})), (Numbers{0, 0, 1}));
  EXPECT_THAT(read(compute(kMinimum, {two, a})),
              Pointwise(NanSensitiveDoubleEq(), Numbers{1, 2, NAN}));
  EXPECT_EQ(read(compute(kLess, {vector_of(Type::kUint8, {0, 255}), Scalar::integer(300)})),
            (Numbers{1, 1}));
  EXPECT_REFUSED("300 does not fit in uint8",
                 compute(kAdd, {vector_of(Type::kUint8, {0}), Scalar::integer(300)}));
}

TEST_F(Elements, RandomBitsArePhiloxs) {
  // The generator's published answer for a counter and a key of zero.
  const Array bits = Array::empty(stream(), Type::kUint64, {1});
  fill_uniform(stream(), bits, 0);
  EXPECT_EQ(read_as<std::uint64_t>(bits).front(), 0xe169c58d6627e8d5);
}

TEST_F(Elements, RandomFillsDependOnSeedAndIndexAlone) {
  const Array dense = Array::empty(stream(), Type::kFloat32, {200, 200});
  const Array turned = Array::empty(stream(), Type::kFloat32, {200, 200});
  fill_uniform(stream(), dense, 7);
  fill_uniform(stream(), turned.with(turned.transposed()), 7);
  EXPECT_TRUE(read(dense) == read(turned.with(turned.transposed())));
  fill_uniform(stream(), turned, 8);
  EXPECT_FALSE(read(dense) == read(turned));
}

// The seeds are fixed; the bounds are five standard errors of 40,000 draws.
TEST_F(Elements, RandomFillsHaveTheirMoments) {
  const auto moment = [&](const Array& array, int power) {
    double sum = 0;
    for (const double value : read(array)) sum += std::pow(value, power);
    return sum / static_cast<double>(array.count());
  };
  for (const Type type : {Type::kFloat16, Type::kFloat32, Type::kFloat64}) {
    const Array array = Array::empty(stream(), type, {40000});
    fill_uniform(stream(), array, 1);
    EXPECT_NEAR(moment(array, 1), 0.5, 0.0075);
    EXPECT_THAT(read(array), testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(1))));
    fill_normal(stream(), array, 2);
    EXPECT_NEAR(moment(array, 1), 0, 0.025);
    EXPECT_NEAR(moment(array, 2), 1, 0.036);
  }
  const Array dice = Array::empty(stream(), Type::kInt8, {40000});
  fill_between(stream(), dice, Scalar::integer(-2), Scalar::integer(3), 3);
  EXPECT_NEAR(moment(dice, 1), 0.5, 0.043);
  EXPECT_THAT(read(dice), testing::Each(testing::AllOf(testing::Ge(-2), testing::Le(3))));
}

TEST_F(Elements, MatrixProductsTakeEveryTypeAndLayout) {
  for (const Type type : {Type::kFloat32, Type::kInt32, Type::kFloat16, Type::kFloat64,
                          Type::kComplex64, Type::kComplex128}) {
    if (emulated() && type != Type::kFloat32 && type != Type::kInt32) continue;
    const auto product = [&](const Array& left, const Array& right) {
      return read(compute(kRealPart, {matrix_product(stream(), left, right)}));
    };
    const Array a = counting(type, {2, 3});
    const Array v = vector_of(type, {1, 0, 2});
    EXPECT_EQ(product(a, counting(type, {3, 2})), (Numbers{10, 13, 28, 40}));
    EXPECT_EQ(product(a, a.with(a.transposed())), (Numbers{5, 14, 14, 50}));
    EXPECT_EQ(product(a.with(a.transposed()), a), (Numbers{9, 12, 15, 12, 17, 22, 15, 22, 29}));
    EXPECT_EQ(product(cut(a, 1, {{}, {}, -1}), v), (Numbers{2, 11}));
    EXPECT_EQ(product(v, counting(type, {2, 3, 2})), (Numbers{8, 11, 26, 29}));
    EXPECT_EQ(product(v, v), Numbers{5});
    EXPECT_EQ(product(counting(type, {2, 0}), counting(type, {0, 2})), Numbers(4, 0));
    EXPECT_REFUSED("inner extents differ", matrix_product(stream(), a, a));
  }
}

}  // namespace
}  // namespace cofactor::gpu
