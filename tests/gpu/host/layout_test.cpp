#include "gpu/arrays/layout.hpp"

#include <cmath>

#include "tests/gpu/model.hpp"
#include "tests/gpu/support.hpp"

namespace cofactor::gpu {
namespace {

using enum Type;

Indices places_of(const Layout& layout) {
  Indices places;
  for (std::int64_t flat = 0; flat < layout.count(); ++flat) {
    const Indices index = unravel(flat, layout.shape);
    places.push_back(std::inner_product(index.begin(), index.end(), layout.strides.begin(),
                                        layout.offset / size_of(layout.type)));
  }
  return places;
}

TEST(GpuLayout, RandomChainsOfViewsMatchTheModel) {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    ModelView view(Layout::dense(kInt16, {4, 6, 1, 8}));
    for (int change = 0; change < 6; ++change) {
      view.change_at_random(random);
      ASSERT_EQ(view.layout.shape, view.shape);
      ASSERT_EQ(places_of(view.layout), view.places);
      const auto [least, most] = std::minmax_element(view.places.begin(), view.places.end());
      ASSERT_EQ(view.layout.byte_range(), std::pair(2 * *least, 2 * *most + 2));
    }
  }
}

TEST(GpuLayout, SlicesClampAsPythonsDo) {
  const Layout line = Layout::dense(kInt32, {5});
  EXPECT_EQ(places_of(line.sliced(0, {-2, 99})), (Indices{3, 4}));
  EXPECT_EQ(places_of(line.sliced(-1, {99, -99, -2})), (Indices{4, 2, 0}));
  EXPECT_EQ(places_of(line.sliced(0, {{}, {}, INT64_MIN})), Indices{4});
  EXPECT_EQ(places_of(line.sliced(0, {3, 1})), Indices{});
  EXPECT_REFUSED("step cannot be 0", line.sliced(0, {{}, {}, 0}));
  EXPECT_REFUSED("no axis 1", line.sliced(1, {}));
  EXPECT_REFUSED("index -6 is outside", line.indexed(0, -6));
}

TEST(GpuLayout, ReshapingSolvesOneExtentAndKnowsWhenToCopy) {
  const Layout matrix = Layout::dense(kFloat32, {4, 6});
  EXPECT_EQ(matrix.reshaped({-1, 3})->shape, (Dims{8, 3}));
  EXPECT_EQ(matrix.transposed().reshaped({2, 3, 4})->strides, (Dims{3, 1, 6}));
  EXPECT_FALSE(matrix.transposed().reshaped({24}));
  EXPECT_REFUSED("numbers of elements differ", matrix.reshaped({5, -1}));
  EXPECT_REFUSED("negative extent", matrix.reshaped({-1, -1}));
}

TEST(GpuLayout, AViewAsAnotherTypeRescalesTheAxisOfSmallestStride) {
  const Layout matrix = Layout::dense(kFloat32, {3, 4});
  EXPECT_EQ(matrix.viewed_as(kUint8).shape, (Dims{3, 16}));
  EXPECT_EQ(matrix.transposed().viewed_as(kFloat64), (Layout{kFloat64, {2, 3}, {1, 2}, 0}));
  EXPECT_REFUSED("do not divide by 8", matrix.sliced(1, {0, 3}).viewed_as(kFloat64));
  EXPECT_REFUSED("aligned", matrix.sliced(1, {1, 3}).viewed_as(kFloat64));
  EXPECT_REFUSED("not contiguous", matrix.sliced(1, {{}, {}, 2}).viewed_as(kUint8));
  EXPECT_REFUSED("no axis", Layout::dense(kFloat32, {}).viewed_as(kUint8));
}

TEST(GpuLayout, ShapesBroadcastAndHaveLimits) {
  EXPECT_EQ(broadcast_shapes({3, 1}, {2, 1, 0}), (Dims{2, 3, 0}));
  EXPECT_FALSE(broadcast_shapes({3}, {2}));
  EXPECT_TRUE(Layout::dense(kBool, {3}).broadcast_to({2, 3}).repeats());
  EXPECT_EQ(Layout::dense(kUint8, {65536, 65537}).bytes(), 4295032832);
  EXPECT_REFUSED("too large", Layout::dense(kUint8, {1LL << 32, 0, 1LL << 32}));
  EXPECT_REFUSED("at most 16 axes", Dims(Indices(17, 1)));
  EXPECT_REFUSED("axis 1 twice", axis_set({1, -1}, 2));
}

TEST(GpuTypes, PromoteAsNumPysDo) {
  EXPECT_EQ(promote(kInt8, kUint8), kInt16);
  EXPECT_EQ(promote(kInt64, kUint64), kFloat64);
  EXPECT_EQ(promote(kFloat16, kInt8), kFloat16);
  EXPECT_EQ(promote(kFloat32, kInt32), kFloat64);
  EXPECT_EQ(promote(kComplex64, kFloat64), kComplex128);
  EXPECT_EQ(promote(kBool, kUint16), kUint16);
}

TEST(GpuTypes, HalvesRoundToTheNearestEven) {
  for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const double value = half_to_double(bits);
    const double middle = (value + half_to_double(bits + 1)) / 2;
    ASSERT_EQ(half_from_double(-value), bits | 0x8000);
    ASSERT_EQ(half_from_double(middle), bits + bits % 2);
  }
  EXPECT_EQ(half_to_double(0x3c00), 1);
  EXPECT_TRUE(std::isinf(half_to_double(half_from_double(65520))));
}

}  // namespace
}  // namespace cofactor::gpu
