// How the samples from inside kernels divide their time.
#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <fstream>

#include "proto/reader.hpp"
#include "proto/writer.hpp"
#include "tests/reports/sketch.hpp"
#include "tools/report/call_tree.hpp"
#include "tools/report/kernel_lines.hpp"
#include "tools/report/merge.hpp"
#include "tools/report/name_pattern.hpp"

namespace cofactor::tools {
namespace {

using proto::Stall;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Selection kGpuTime{.metric = Metric::kGpu};

class KernelSketch : public Sketch {
 public:
  void sample(const std::string& frames, Stall stall, std::uint64_t samples,
              std::uint64_t passed_over = 0, std::uint32_t loop = 1) {
    proto::StackId inside = at(frames);
    if (stall != Stall::kNone) {
      inside = stack(inside, marker(proto::kStallMarkers[static_cast<std::size_t>(stall)]));
    }
    add(proto::KernelSamples{0, string("kernel"), inside, loop, samples, passed_over});
  }

  Document report(const Selection& selection = kGpuTime, const ReportOptions& options = {}) const {
    return make_report(profile(), selection, options);
  }
};

// Of its 10 ms, `load` waits 5 for memory, `step` runs 2 and waits 2, and `body` runs 1.
KernelSketch one_kernel() {
  KernelSketch sketch;
  sketch.launch("main@1 run@2", 0, 10 * kMs);
  sketch.sample("body@2 +load@3", Stall::kMemory, 5000);
  sketch.sample("body@3 +step@4 ~times", Stall::kNone, 1000, 200);
  sketch.sample("body@3 +step@4", Stall::kArithmetic, 2000);
  sketch.sample("body@3", Stall::kNone, 500, 1300);
  return sketch;
}

TEST(InsideKernels, FramesStandOnTheKernelAndWarpsThatWaitTheirTurnGetNothing) {
  EXPECT_EQ(collapse(one_kernel().profile(), kGpuTime),
            (Stacks{{"main;run;kernel;body;load;[waiting for memory]", 5 * kMs},
                    {"main;run;kernel;body;step", 2 * kMs},
                    {"main;run;kernel;body;step;[waiting for arithmetic]", 2 * kMs},
                    {"main;run;kernel;body", kMs}}));
}

TEST(InsideKernels, AStallIsTheSelfTimeOfItsFunction) {
  const Document flat = one_kernel().report(kGpuTime, {.flat = true});
  EXPECT_THAT(rows_of(flat, "words", {"name", "self", "total"}),
              testing::IsSupersetOf({"load 5 5", "step 4 4", "body 1 10", "kernel 0 10",
                                     "[waiting for memory] 0 5"}));
}

TEST(InsideKernels, LinesHaveTheirTimeAndTheLaunchingLineKeepsTheWholeKernel) {
  const Document lines = one_kernel().report(kGpuTime, {.lines = {"body", "step", "run"}});
  EXPECT_THAT(rows_of(lines, "lines", {"name", "line", "self", "total"}),
              ElementsAre("body 2 0 5", "body 3 1 5", "step 4 4 4", "run 2 10 10"));
  EXPECT_THAT(text_of(lines), HasSubstr("50% waiting for arithmetic"));
  EXPECT_THAT(one_kernel().report({}, {.lines = {"step"}}).notes,
              testing::Contains(HasSubstr("--metric gpu")));
}

TEST(InsideKernels, TheTableGivesEachKernelAndThenItsLines) {
  const Document gpu = one_kernel().report({}, {.gpu = true});
  EXPECT_THAT(rows_of(gpu, "inside_kernels", {"kernel", "name", "line", "time_ns"}),
              ElementsAre("kernel   10", "kernel load 3 5", "kernel step 4 4", "kernel body 3 1"));
  EXPECT_THAT(rows_of(gpu, "gpu_kernels", {"name", "count", "time_ns"}),
              ElementsAre("kernel 1 10"));
}

TEST(InsideKernels, SeveralStacksGetItsPartsByTimeAndARemark) {
  KernelSketch sketch = one_kernel();
  EXPECT_THAT(sketch.report().notes, IsEmpty());
  sketch.launch("main other", 10 * kMs, 10 * kMs + 1237);
  std::int64_t other = 0;
  for (const auto& [stack, time] : collapse(sketch.profile(), kGpuTime)) {
    if (stack.starts_with("main;other;kernel;body")) other += time;
  }
  EXPECT_EQ(other, 1237);
  EXPECT_THAT(sketch.report().notes, ElementsAre(HasSubstr("among those stacks is by time")));
}

TEST(InsideKernels, FiltersReachInside) {
  const proto::Profile profile = one_kernel().take();
  const auto with = [&](std::vector<std::string> Selection::*filter, const char* name) {
    Selection selection = kGpuTime;
    selection.*filter = {name};
    return collapse(profile, selection);
  };
  EXPECT_EQ(with(&Selection::focus, "[waiting for memory]"),
            (Stacks{{"main;run;kernel;body;load;[waiting for memory]", 5 * kMs}}));
  EXPECT_EQ(with(&Selection::ignore, "step").size(), 2U);
  EXPECT_EQ(with(&Selection::callers, "step"), (Stacks{{"main;run;kernel;body;step", 4 * kMs}}));
  EXPECT_EQ(with(&Selection::callers, "kernel"), (Stacks{{"main;run;kernel", 10 * kMs}}));
  EXPECT_EQ(with(&Selection::callers, "run"), (Stacks{{"main;run", 10 * kMs}}));
}

TEST(InsideKernels, AFilterLeavesSharesThoseOfTheWholeKernel) {
  const Document report = one_kernel().report({.focus = {"step"}}, {.gpu = true});
  EXPECT_THAT(text_of(report), testing::ContainsRegex("4.00 ms +40.0% .*  step\n"));
  EXPECT_THAT(rows_of(one_kernel().report({.callers = {"step"}}, {.gpu = true}), "inside_kernels",
                      {"name"}),
              IsEmpty());
  const Document waiting = one_kernel().report({.focus = {"[waiting for memory]"}});
  EXPECT_THAT(rows_of(waiting, "findings", {"kind"}), IsEmpty());
}

double sampling_error_of(const char* name, const Selection& selection = kGpuTime) {
  const proto::Profile profile = one_kernel().take();
  const Subject subject(profile, selection);
  const CallTree tree(subject, weigh(subject, Metric::kGpu));
  const SymbolId symbol = symbols_named(subject.symbols, name).at(0);
  return std::sqrt(std::abs(tree.flat(subject.symbols.size())[symbol].total.variance));
}

TEST(InsideKernels, TheirCallersHaveNoSamplingErrorUnlessPartsAreLeftOut) {
  EXPECT_NEAR(sampling_error_of("run"), 0, 1);
  EXPECT_NEAR(sampling_error_of("kernel"), 0, 1);
  EXPECT_NEAR(sampling_error_of("load"), 5 * kMs / std::sqrt(5000), 1);
  EXPECT_GT(sampling_error_of("run", {.metric = Metric::kGpu, .ignore = {"load"}}), 1000);
}

TEST(InsideKernels, AKernelWithoutLinesSaysHowToGetThem) {
  EXPECT_THAT([] { one_kernel().report(kGpuTime, {.lines = {"kernel"}}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("-lineinfo")));
}

TEST(InsideKernels, AKernelWithFewSamplesStaysWhole) {
  KernelSketch sketch;
  sketch.launch("main", 0, kMs);
  sketch.sample("body", Stall::kMemory, 99, 1000);
  EXPECT_EQ(collapse(sketch.profile(), kGpuTime), (Stacks{{"main;kernel", kMs}}));
  EXPECT_THAT(sketch.report().notes, ElementsAre(HasSubstr("100 samples")));
}

TEST(InsideKernels, EachMergedRunKeepsItsOwnSamplesThroughAFile) {
  KernelSketch second;
  second.launch("main", 0, kMs);
  second.sample("", Stall::kBarrier, 100);
  Merger merger;
  merger.add(one_kernel().take(), "first");
  merger.add(second.take(), "second");
  Stacks expected = collapse(one_kernel().profile(), kGpuTime);
  expected["main;kernel;[waiting for a barrier]"] = kMs;
  EXPECT_EQ(collapse(proto::decode(proto::encode(merger.finish())).profile, kGpuTime), expected);
}

std::vector<std::string> memory_findings(std::uint64_t waiting, std::int64_t other_kernels_ns = 0) {
  KernelSketch sketch;
  sketch.launch("main@1", 0, 100 * kMs);
  sketch.launch("main@1", 100 * kMs, 100 * kMs + other_kernels_ns).operation =
      sketch.gpu_operation({.name = sketch.string("other")});
  sketch.sample("body@2 +load@3", Stall::kMemory, waiting);
  sketch.sample("body@4", Stall::kNone, 1000 - waiting);
  return rows_of(sketch.report({}), "findings", {"kind", "name", "line", "cost_ns"});
}

TEST(InsideKernels, AHeavyKernelThatMostlyWaitsForMemoryIsAFinding) {
  EXPECT_THAT(memory_findings(800), ElementsAre("memory-bound load 3 80"));
  EXPECT_THAT(memory_findings(400), IsEmpty());
  EXPECT_THAT(memory_findings(800, 1000 * kMs), IsEmpty());
}

TEST(InsideKernels, AKernelThatWaitsForMemoryIsFoundOutsideTheStepsToo) {
  KernelSketch sketch;
  sketch.launch("main@1", 0, 100 * kMs);
  sketch.sample("body@2 +load@3", Stall::kMemory, 1000);
  for (int step = 100; step < 200; ++step) {
    sketch.launch("main@2", step * kMs, (step + 1) * kMs).operation =
        sketch.gpu_operation({.name = sketch.string("other")});
  }
  const Document report = sketch.report({});
  EXPECT_THAT(rows_of(report, "steps", {"median_ns"}), ElementsAre("1"));
  EXPECT_THAT(rows_of(report, "findings", {"kind", "sentence"}),
              ElementsAre(HasSubstr("100 ms in all, outside the steps too (50% of")));
}

TEST(InsideKernels, CuptisOwnWorkIsNoFinding) {
  for (const bool in_cupti : {true, false}) {
    KernelSketch sketch = one_kernel();
    sketch.tick(in_cupti ? "/lib/libnvperf_host.so!a+0x10" : "/lib/libother.so!a+0x10", 100);
    EXPECT_THAT(rows_of(sketch.report({}), "findings", {"kind"}),
                testing::Contains("unnamed-code").Times(in_cupti ? 0 : 1));
  }
}

struct Judged {
  std::string kernel;
  double error = 0;  // These two are in points.
  double uncertainty = 0;
};

// Each line of each recording. With `calls`, all three do their work in one inlined function.
std::vector<Judged> judge_recorded_samples(bool calls) {
  constexpr std::array kTruth{60.0, 30.0, 10.0};
  std::vector<Judged> judged;
  std::ifstream file(REPORT_TEST_DATA "/kernel_samples.txt");
  for (std::string row; std::getline(file, row);) {
    if (row.starts_with('#')) continue;
    std::istringstream fields(row);
    std::string name;
    int period = 0;
    fields >> name >> period;
    KernelSketch sketch;
    sketch.launch("main", 0, 100 * kMs);
    for (std::uint32_t line = 1; line <= kTruth.size(); ++line) {
      std::uint64_t running = 0;
      std::uint64_t stalled = 0;
      std::uint64_t passed_over = 0;
      fields >> running >> stalled >> passed_over;
      const std::uint32_t loop = name.starts_with("loops") ? line : 1;
      const std::string frames = "f@" + std::to_string(line) + (calls ? " +work@9" : "");
      sketch.sample(frames, Stall::kNone, running, passed_over, loop);
      sketch.sample(frames, Stall::kArithmetic, stalled, 0, loop);
    }
    const Subject subject(sketch.profile(), {});
    const std::vector<KernelTime> kernels =
        time_inside_kernels(subject, weigh(subject, Metric::kGpu));
    for (const KernelLine& line : kernels.at(0).lines) {
      const double share = static_cast<double>(line.total_ns) / kMs;
      if (line.line > kTruth.size()) continue;
      judged.push_back({name, std::abs(share - kTruth.at(line.line - 1)),
                        100 * (calls ? line.total_uncertainty : line.uncertainty)});
    }
  }
  return judged;
}

TEST(InsideKernels, RecordedSharesAreTrueOrElseShownToBeUncertain) {
  for (const bool calls : {false, true}) {
    int uneven = 0;
    int covered = 0;
    for (const Judged& line : judge_recorded_samples(calls)) {
      if (line.kernel.starts_with("body") || line.kernel.ends_with("one")) {
        EXPECT_LT(line.error, 1.5) << line.kernel;
        EXPECT_LT(line.uncertainty, 3) << line.kernel;
      } else {
        ++uneven;
        covered += line.error <= line.uncertainty ? 1 : 0;
      }
    }
    EXPECT_EQ(uneven, 120);
    EXPECT_GE(covered, 115);
  }
}

}  // namespace
}  // namespace cofactor::tools
