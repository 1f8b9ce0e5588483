#include "tools/report/steps.hpp"

#include <gmock/gmock.h>

#include "tests/reports/training.hpp"
#include "tools/report/merge.hpp"
#include "tools/synthetic/synthetic.hpp"

namespace cofactor::tools {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// An import, 77 uploads, two slow steps, and then steps of 25 ms.
proto::Profile slow_start() {
  Training run;
  for (int i = 0; i < 77; ++i) run.queue("t.py#main@1 t.py#upload@2", 20 * kUs);
  run.host("t.py#main@3 /lib/python3/importlib.py#import@1", 2000 * kMs);
  for (int step = 0; step < 40; ++step) {
    run.model();
    run.wait("t.py#main@7 t.py#log@20");
    run.host("t.py#main@4 t.py#collate@30", (step < 2 ? 300 * kMs : 7 * kMs) - 7 * kUs);
  }
  return run.take();
}

TEST(Steps, AreTheOuterLoopOfLaunchesAfterTheSlowOnes) {
  const Document report = make_report(slow_start(), {}, {});
  EXPECT_THAT(
      rows_of(report, "steps", {"warm_up_steps", "count", "median_ns", "busy_ns", "idle_ns"}),
      ElementsAre("2 37 25 18 7"));
  EXPECT_THAT(rows_of(report, "steps", {"warm_up_ns"}), ElementsAre("2636.55"));
  EXPECT_THAT(rows_of(report, "step_idle", {"name", "file", "line", "idle_ns"}),
              ElementsAre("collate t.py 30 7"));
}

TEST(Steps, LastAsLongAsTheGpuTakesWhenTheHostRunsAhead) {
  Training run;
  for (int step = 0; step < 40; ++step) run.model();
  run.wait("t.py#main@7");
  const Document report = make_report(run.take(), {}, {});
  EXPECT_THAT(rows_of(report, "steps", {"count", "median_ns", "busy_ns", "idle_ns"}),
              ElementsAre("39 18 18 0"));
  EXPECT_THAT(rows_of(report, "findings", {"kind"}), testing::IsEmpty());
}

TEST(Steps, AreWholeReplaysOfAGraphHoweverEarlyTheyWereQueued) {
  Sketch run;
  for (int node = 0; node < 200; ++node) {
    proto::GpuRecord& record = run.launch("main@1", (node + 1) * kMs, (node + 2) * kMs);
    record.launch_ns = node / 10 * kUs;
    record.operation = run.gpu_operation({.name = run.string(node % 10 == 4 ? "once" : "often")});
  }
  EXPECT_THAT(rows_of(make_report(run.take(), {}, {}), "steps", {"median_ns", "busy_ns"}),
              ElementsAre("10 10"));
}

TEST(Steps, SteadyLeavesOutStartUpInEveryViewAndExport) {
  const proto::Profile profile = slow_start();
  const ReportOptions everything{true, true, true, true};
  EXPECT_THAT(text_of(make_report(profile, {}, everything)), HasSubstr("import"));
  EXPECT_THAT(text_of(make_report(profile, {.steady = true}, everything)),
              Not(HasSubstr("import")));
  EXPECT_EQ(collapse(profile, {.metric = Metric::kGpuIdle, .steady = true}),
            (Stacks{{"main;collate", 37 * 7 * kMs}}));
}

TEST(Steps, AreNotChargedWithTheStartUpOrThePartOfAStepThatARangeHolds) {
  for (const Selection& range : {Selection{.from_ns = 0}, Selection{.to_ns = 3000 * kMs},
                                 Selection{.from_ns = 2700 * kMs, .to_ns = 2905 * kMs}}) {
    const Document report = make_report(slow_start(), range, {});
    EXPECT_THAT(rows_of(report, "step_idle", {"name", "idle_ns"}), ElementsAre("collate 7"));
    EXPECT_THAT(rows_of(report, "findings", {"name"}), Not(Contains("main")));
  }
  const Document start_up = make_report(slow_start(), {.to_ns = 1500 * kMs}, {});
  EXPECT_THAT(rows_of(start_up, "findings", {"kind", "name"}), ElementsAre("gpu-starved main"));
}

TEST(Steps, OfAMergeAreThoseOfEveryRun) {
  using enum Merger::Layout;
  for (const auto& [layout, steps] : {std::pair(kEndToEnd, "111"), std::pair(kSideBySide, "37")}) {
    Merger merger(layout);
    for (int run = 0; run < 3; ++run) merger.add(slow_start());
    const proto::Profile merged = merger.finish();
    EXPECT_EQ(collapse(merged, {.metric = Metric::kGpuIdle, .steady = true}),
              (Stacks{{"main;collate", kMs * 3 * 37 * 7}}));
    const Document report = make_report(merged, {}, {});
    EXPECT_THAT(rows_of(report, "steps", {"warm_up_ns", "warm_up_steps", "idle_ns", "count"}),
                ElementsAre(std::string("2636.55 2 7 ") + steps));
    EXPECT_THAT(rows_of(report, "step_idle", {"name", "idle_ns"}), ElementsAre("collate 7"));
  }
}

TEST(Steps, AreNotTheLayersOfAModelNorItsEpochs) {
  Training run;
  for (int epoch = 0; epoch < 8; ++epoch) {
    run.queue("t.py#shuffle", kMs);
    for (int step = 0; step < 30; ++step) {
      run.queue("t.py#embed", 2 * kMs);
      for (int layer = 0; layer < 48; ++layer) run.queue("t.py#layer", kMs);
      run.wait("t.py#log");
    }
  }
  EXPECT_THAT(rows_of(make_report(run.take(), {}, {}), "steps", {"median_ns"}),
              ElementsAre("50.007"));
}

TEST(Steps, ComeFromLabelsWhereNothingIsLaunched) {
  for (const bool numbered : {true, false}) {
    Training run;
    run.host("load", 500 * kMs);
    for (int step = 0; step < 20; ++step) {
      run.label_now = run.label(0, numbered ? "step " + std::to_string(step) : "solve");
      run.host("solve", (step == 0 ? 90 : 20) * kMs);
      if (!numbered) run.label_now = 0;
      run.host("save", 10 * kMs);
    }
    const proto::Profile profile = run.take();
    EXPECT_THAT(
        rows_of(make_report(profile, {}, {}), "steps", {"warm_up_ns", "count", "median_ns"}),
        ElementsAre("601 18 30"));
    EXPECT_THAT(find_steps(profile, {}).at(0).source, HasSubstr(numbered ? "step N" : "solve"));
  }
}

TEST(Steps, AreNotSeenWhereNothingRepeats) {
  EXPECT_TRUE(find_steps(synthesize({.gpu_records = 5000}), {}).empty());
  Sketch sketch;
  sketch.tick("work", 100);
  const proto::Profile profile = sketch.take();
  EXPECT_THAT([&] { make_report(profile, {.steady = true}, {}); },
              ::testing::ThrowsMessage<std::runtime_error>(StartsWith("--steady found no")));
}

}  // namespace
}  // namespace cofactor::tools
