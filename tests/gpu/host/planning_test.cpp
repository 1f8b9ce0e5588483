#include "gpu/kmeans/kmeans.hpp"
#include "gpu/kmeans/yinyang.hpp"
#include "gpu/operations/elementwise.hpp"
#include "gpu/operations/scan.hpp"
#include "gpu/tuning/plans.hpp"
#include "tests/gpu/support.hpp"

namespace cofactor::gpu {
namespace {

Layout floats(const Dims& shape) { return Layout::dense(Type::kFloat32, shape); }

// Each at an aligned address, plus its offset.
std::vector<Footprint> footprints(const Dims& shape, std::initializer_list<Layout> layouts) {
  std::vector<Footprint> arrays;
  for (const Layout& layout : layouts)
    arrays.push_back(Footprint::of(layout, 4096 + layout.offset, shape));
  return arrays;
}

ElementwisePlan plan_copy(const Layout& from, const Layout& to) {
  return {to.shape, footprints(to.shape, {from, to}), 1};
}

TEST(GpuPlans, ContiguousArraysMakeOneLoopOfVectors) {
  const Layout turned = floats({7, 5, 3}).transposed();
  const ElementwisePlan plan = plan_copy(turned, turned);
  EXPECT_EQ(plan.variant.rank, 1);
  EXPECT_EQ(plan.variant.width, 4);
  EXPECT_EQ(plan.counts[0] * 4 + plan.counts[1], 105);
}

TEST(GpuPlans, VectorsNeedAlignmentAndUnitStrides) {
  EXPECT_EQ(plan_copy(floats({9}).sliced(0, {1, {}}), floats({8})).variant.width, 1);
  EXPECT_EQ(plan_copy(floats({8}).sliced(0, {{}, {}, -1}), floats({8})).variant.width, 1);
  EXPECT_EQ(plan_copy(floats({2, 9}).sliced(1, {0, 8}), floats({2, 8})).variant.width, 1);
  EXPECT_EQ(plan_copy(floats({2, 1}), floats({2, 8})).variant.splats, 1);
}

TEST(GpuPlans, ArraysThatCrossAreWalkedInTiles) {
  const ElementwisePlan plan = plan_copy(floats({40, 5, 70}).transposed(), floats({70, 5, 40}));
  EXPECT_TRUE(plan.variant.tiled);
  EXPECT_EQ(plan.loop.extent(0), 40);
  EXPECT_EQ(plan.loop.extent(1), 70);
  EXPECT_FALSE(plan_copy(floats({3, 70}).transposed(), floats({70, 3})).variant.tiled);
  EXPECT_FALSE(plan_copy(floats({70, 1}), floats({70, 41})).variant.tiled);
}

TEST(GpuPlans, IndicesWidenWhenPositionsOrOffsetsAreLarge) {
  EXPECT_FALSE(plan_copy(floats({1 << 28}), floats({1 << 28})).variant.wide);
  EXPECT_TRUE(plan_copy(floats({46341, 1}), floats({46341, 46341})).variant.wide);
  EXPECT_TRUE(plan_copy(floats({2, 1LL << 31}).indexed(1, 0), floats({2})).variant.wide);
}

TEST(GpuPlans, ReductionsReadAlongMemoryAndFillTheGpu) {
  const Dims shape{2000, 30, 400};
  for (int axis = 0; axis < 3; ++axis) {
    Dims kept = shape;
    kept[axis] = 1;
    ReductionPlan plan(shape, 1U << axis, footprints(shape, {floats(shape), floats(kept)}),
                       Type::kFloat32);
    plan.spread(1056);
    EXPECT_EQ(plan.variant.columns, axis != 2);
    EXPECT_EQ(plan.variant.width, 4);
    EXPECT_GE(plan.groups * plan.splits, 528);
  }
}

TEST(GpuPlans, AScansMethodFollowsItsLines) {
  const auto method = [](const Dims& shape, int axis) {
    return ScanPlan(shape, axis, footprints(shape, {floats(shape), floats(shape)}), Type::kFloat32,
                    Type::kFloat32, {})
        .variant.method;
  };
  EXPECT_EQ(method({1 << 28}, 0), ScanMethod::kTiles);
  EXPECT_EQ(method({2000, 30, 400}, 0), ScanMethod::kColumns);
  EXPECT_EQ(method({2000, 30, 400}, 2), ScanMethod::kRows);
}

TEST(GpuPlans, TheShortlistKeepsValidPlansWithinTheSlack) {
  const std::vector occupancies{0.25, 0.0, 1.0, 0.5};
  EXPECT_EQ(shortlist_plans(occupancies, 0.5), (std::vector{2, 3}));
  EXPECT_EQ(shortlist_plans(occupancies, 0), (std::vector{0, 2, 3}));
  EXPECT_REFUSED("slack", shortlist_plans(occupancies, 2));
  EXPECT_REFUSED("none of the 2 plans", shortlist_plans(std::vector{0.0, 0.0}, 0.5));
}

TEST(GpuPlans, YinyangsGroupsFitTheMemory) {
  const kmeans::Problem problem{0, 0, 0, 0, 0, 900, 2, 100};
  EXPECT_EQ(yinyang_groups(problem, 0.29, 1 << 30), 29);
  EXPECT_EQ(yinyang_groups(problem, 0.29, 40000), 8);
  EXPECT_EQ(yinyang_groups(problem, 0.29, 100), 0);
}

TEST(GpuSettings, KMeansRefusesWhatIsOutOfRange) {
  using kmeans::check_settings;
  const Layout points = floats({10, 3});
  EXPECT_REFUSED("clusters must be from 2", check_settings({1}, points, nullptr));
  EXPECT_REFUSED("not 11", check_settings({11}, points, nullptr));
  EXPECT_REFUSED("tolerance", check_settings({2, 1.5}, points, nullptr));
  EXPECT_REFUSED("Yinyang fraction", check_settings({2, 0, 0.6}, points, nullptr));
  EXPECT_REFUSED("1 to 65535 features", check_settings({2}, floats({2, 65536}), nullptr));
  EXPECT_REFUSED("shape { 2 3 }",
                 check_settings({2, 0, 0, kmeans::Start::kGiven}, points, &points));
}

TEST(GpuSettings, ParametersNeedNamesAndFlags) {
  const auto make = [](const char* name, unsigned access) {
    Elementwise("k", {{"y", Type::kInt8, kWrite}, {name, Type::kInt8, access}}, "");
  };
  EXPECT_REFUSED("argument x has no flag", make("x", 0));
  EXPECT_REFUSED("cannot be written", make("x", kScalar | kWrite));
  EXPECT_REFUSED("two arguments are named y", make("y", kRead));
  EXPECT_REFUSED("not a C identifier", make("x; y", kRead));
}

TEST(GpuSettings, BroadcastingAndPaddingAreOptions) {
  const auto shape_with = [](Options options, const Dims& input) {
    const Signature signature("k", {{"y", Type::kFloat32, kWrite}, {"x", Type::kFloat32, kRead}},
                              options);
    const Array y{floats({2, 3}), nullptr};
    const Array x{floats(input), nullptr};
    return signature.common_shape(std::vector<Operand>{y, x});
  };
  EXPECT_EQ(shape_with({}, {3}), (Dims{2, 3}));
  EXPECT_EQ(shape_with({true, false}, {2, 1}), (Dims{2, 3}));
  EXPECT_REFUSED("padding of shapes is off", shape_with({true, false}, {3}));
  EXPECT_REFUSED("broadcasting is off", shape_with({false, true}, {2, 1}));
  EXPECT_REFUSED("it is written", shape_with({}, {4, 2, 3}));
}

}  // namespace
}  // namespace cofactor::gpu
