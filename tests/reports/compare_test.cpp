#include <gmock/gmock.h>

#include "tests/reports/sketch.hpp"
#include "tools/report/diff.hpp"
#include "tools/report/merge.hpp"
#include "tools/synthetic/synthetic.hpp"

namespace cofactor::tools {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

proto::Profile two_words(int first, int second) {
  Sketch sketch;
  sketch.tick("first", first);
  sketch.tick("second", second);
  return sketch.take();
}

TEST(Diff, TellsAChangeFromNoise) {
  const Diff diff = make_diff(two_words(9000, 1000), two_words(9100, 2000), {}, {});
  EXPECT_THAT(rows_of(diff.document, "words", {"name", "total_change", "within_noise"}),
              ElementsAre("second 1000 no", "first 100 yes"));
}

TEST(Diff, FindsNothingBetweenRunsOfOneProgram) {
  const proto::Profile first = synthesize({});
  for (std::uint64_t seed = 2; seed < 12; ++seed) {
    const Diff diff = make_diff(first, synthesize({.seed = seed}), {}, {.fail_above_percent = 0});
    EXPECT_THAT(rows_of(diff.document, "words", {"within_noise"}), Each("yes"));
    EXPECT_THAT(diff.regressions, IsEmpty());
  }
}

TEST(Diff, FailsOnlyOnRealGrowthAboveTheBound) {
  const auto regressions = [](int first, int second, double bound, bool normalize = false) {
    return make_diff(two_words(9000, 1000), two_words(first, second), {}, {normalize, bound})
        .regressions;
  };
  EXPECT_THAT(regressions(8000, 2000, 9), ElementsAre(HasSubstr("second grew by 1.00 s, 10.0%")));
  EXPECT_THAT(regressions(8000, 2000, 10), IsEmpty());
  EXPECT_THAT(regressions(4500, 500, 0), IsEmpty());
  EXPECT_THAT(regressions(18000, 2000, 50), Contains(HasSubstr("the total")));
  EXPECT_THAT(regressions(18000, 2000, 0, true), IsEmpty());
}

TEST(Merge, AddsUpEveryMetric) {
  const std::vector<proto::Profile> runs{synthesize({.samples = 2000, .stacks = 50}),
                                         synthesize({.samples = 3000, .stacks = 80, .seed = 2})};
  Merger merger;
  for (const proto::Profile& run : runs) merger.add(run);
  const proto::Profile merged = merger.finish();
  for (const Metric metric :
       {Metric::kWall, Metric::kCpu, Metric::kGpu, Metric::kGpuIdle, Metric::kAllocation}) {
    Stacks missing = collapse(merged, {.metric = metric});
    for (const proto::Profile& run : runs) {
      for (const auto& [stack, weight] : collapse(run, {.metric = metric}))
        missing[stack] -= weight;
    }
    // Each sample's share of idle time is rounded to a nanosecond.
    const std::int64_t slack = metric == Metric::kGpuIdle ? 5000 : 0;
    for (const auto& [stack, weight] : missing) EXPECT_LE(std::abs(weight), slack) << stack;
  }
  EXPECT_EQ(merged.counters.gpu_issued, 4000U);
  EXPECT_EQ(merged.info.merged_runs, 2U);
}

TEST(Merge, JoinsRunsAtDifferentRatesOnDifferentHosts) {
  Merger merger;
  for (const std::uint32_t rate : {1000, 100}) {
    Sketch sketch;
    sketch.info() = {.rate_hz = rate, .host = "host" + std::to_string(rate)};
    for (std::uint32_t i = 0; i < rate; ++i) sketch.spend("main", 1000 * kMs / rate);
    merger.add(sketch.profile());
  }
  const proto::Profile merged = merger.finish();
  EXPECT_EQ(collapse(merged), (Stacks{{"main", 2000 * kMs}}));
  EXPECT_EQ(collapse(merged, {.from_ns = 1000 * kMs}), (Stacks{{"main", 1000 * kMs}}));
  EXPECT_EQ(merged.info.host, "host1000, host100");
  EXPECT_THAT(merged.notes, ElementsAre(HasSubstr("different rates")));
}

}  // namespace
}  // namespace cofactor::tools
