// Sampling inside kernels, from the fake CUPTI to the file.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <optional>
#include <thread>
#include <tuple>

#include "gpu/driver/given_texts.hpp"
#include "gpu/driver/nvrtc.hpp"
#include "gpu/tracer/agent/call_gate.hpp"
#include "gpu/tracer/cubin/cubin.hpp"
#include "gpu/tracer/cupti/counter_claim.hpp"
#include "gpu/tracer/gpu_profiler.hpp"
#include "gpu/tracer/kernel_frames.hpp"
#include "profiler/session/session.hpp"
#include "proto/reader.hpp"
#include "tests/tracer/fake_gpu.hpp"
#include "tests/tracer/traced_run.hpp"

namespace cofactor::gpu::tracer {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

constexpr const char* kTwoKernels = R"(#line 1 "/src/two.cu"
__device__ float inner(float x) { return x * x + 1; }
__device__ float outer(float x) { return inner(x) * x; }
__device__ __noinline__ float apart(float x) { return x * 3 + 2; }
extern "C" __global__ void first(float* p) { p[0] = outer(p[1]); }
extern "C" __global__ void second(float* p, int n) {
  float x = p[0];
  _Pragma("unroll 1") for (int i = 0; i < n; ++i) x = outer(x);
  _Pragma("unroll 1") for (int i = 0; i < n; ++i) x = x * x + 5;
  p[1] = apart(x);
}
)";

std::string two_kernels(int architecture = 90) {
  return compile_with_nvrtc({.text = kTwoKernels, .kernels = {}}, {}, architecture).image;
}

std::string text_of(const std::vector<profiler::Symbol>& frames) {
  std::string text;
  for (const profiler::Symbol& frame : frames) {
    text += (text.empty() ? "" : " ") + std::string(frame.folded ? "~" : "") + frame.name + ":" +
            std::to_string(frame.line);
  }
  return text;
}

// For each chain of lines, the first loop that it has an instruction in.
std::map<std::string, uint32_t> loops_by_lines(Cubin& cubin, const char* kernel) {
  std::map<std::string, uint32_t> loops;
  for (uint64_t offset = 0; offset < 1024; offset += 16) {
    const Cubin::Place place = cubin.find(kernel, offset);
    if (!place.lines) continue;
    uint32_t& loop = loops[text_of(frames_of_lines(*place.lines))];
    if (loop == 0) loop = place.loop;
  }
  return loops;
}

TEST(Cubin, GivesInlinedCallsAndLoopsInEveryKernel) {
  for (const int architecture : {75, 89, 90, 120}) {
    SCOPED_TRACE(architecture);
    const std::unique_ptr<Cubin> cubin = Cubin::read(two_kernels(architecture));
    ASSERT_NE(cubin, nullptr);
    EXPECT_EQ(loops_by_lines(*cubin, "first").at("first:4 outer(float):2 inner(float):1"), 0U);
    const auto loops = loops_by_lines(*cubin, "second");
    const uint32_t first_loop = loops.at("second:7 outer(float):2 inner(float):1");
    EXPECT_NE(first_loop, 0U);
    EXPECT_EQ(loops.at("second:7 outer(float):2"), first_loop);
    EXPECT_NE(loops.at("second:8"), 0U);
    EXPECT_NE(loops.at("second:8"), first_loop);
    EXPECT_EQ(loops.at("second:6"), 0U);
    EXPECT_THAT(loops, Contains(Key("second:9 apart(float):3")));
    EXPECT_EQ(cubin->find("second", 0).lines->front().file, "/src/two.cu");
    EXPECT_EQ(cubin->find("absent", 0).lines, nullptr);
  }
}

TEST(Cubin, ReadsNothingOutsideADamagedImage) {
  const std::string whole = two_kernels();
  EXPECT_EQ(Cubin::read(""), nullptr);
  EXPECT_EQ(Cubin::read(whole.substr(0, whole.size() / 2)), nullptr);
  size_t with_lines = 0;
  for (size_t at = 0; at < whole.size(); at += 3) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(at % 2 == 0 ? 0xFF : damaged[at] + 1);
    const std::unique_ptr<Cubin> cubin = Cubin::read(damaged);
    if (cubin && cubin->find("second", at % 32 * 16).lines) ++with_lines;
  }
  EXPECT_GT(with_lines, whole.size() / 6);
}

TEST(KernelFrames, AFileNameGivesTheChainOfWords) {
  const std::vector<profiler::Symbol> frames = frames_of_lines(
      {{"_Z3mapPf", "/tmp/cofactor/loop.cuh", 9},
       {"body",
        "/[as named]/my%20dir/a.factor [in] demo:2%2F@3-5 [from] %2Fsrc%2Fb.factor:30 [in] "
        "(top%20level)",
        4},
       {"helper", "/tmp/cofactor/numbers.cuh", 7}});
  EXPECT_EQ(text_of(frames), "~map(float*):9 (top level):30 2/:4 ~helper:7");
  EXPECT_EQ(frames[1].file, "/src/b.factor");
  EXPECT_EQ(frames[2], (profiler::Symbol{.kind = proto::FunctionKind::kWord,
                                         .name = "2/",
                                         .module = "demo",
                                         .file = "my dir/a.factor",
                                         .line = 4,
                                         .first_line = 3,
                                         .last_line = 5,
                                         .inlined = true}));
}

TEST(KernelFrames, TheCodeAroundAQuotationDoesNotRepeatTheKernelsName) {
  set_kernel_header("cofactor/elementwise.cuh", "");
  const auto frames_in = [](const char* kernel) {
    return text_of(
        frames_of_lines({{kernel, "/tmp/cofactor/elementwise.cuh", 16}, {"load", "", 2}}));
  };
  EXPECT_EQ(frames_in("gmap_sq_1a2b3c_kernel"), "~gmap_sq_1a2b3c_kernel:16 load:2");
  EXPECT_EQ(frames_in("add_kernel"), "add_kernel:16 load:2");
}

class SampledGpu : public FakeGpu {
 public:
  using Counts = std::map<std::string, uint64_t>;

  ~SampledGpu() { std::filesystem::remove(path_); }

  template <typename Body>
  proto::Profile record(const Body& body, bool inside = true) {
    {
      const profiler::Session session({.path = path_});
      GpuProfiler gpu;
      gpu.look_inside_kernels(inside);
      body(gpu);
    }
    return proto::read_file(path_).profile;
  }

  proto::Profile record_launches(int count) {
    return record([&](GpuProfiler&) { launch(count, "plain"); });
  }

  // By "kernel frame frame". Those that were passed over are under "kernel passed over".
  static Counts samples_of(const proto::Profile& profile) {
    Counts counts;
    for (const proto::KernelSamples& row : profile.kernel_samples) {
      std::string frames;
      for (proto::StackId id = row.stack; id != 0; id = profile.stacks[id].parent) {
        const proto::Frame& frame = profile.frames[profile.stacks[id].frame];
        frames.insert(0, " " + profile.strings[profile.functions[frame.function].name]);
      }
      counts[profile.strings[row.kernel] + frames] += row.samples;
      counts[profile.strings[row.kernel] + " passed over"] += row.passed_over;
    }
    return counts;
  }

  void expect_whole_profile_with_note(const char* note) {
    const proto::Profile profile = record_launches(50);
    EXPECT_THAT(profile.notes, ElementsAre(HasSubstr(note)));
    EXPECT_EQ(profile.counters, (proto::Counters{.gpu_issued = 50, .gpu_delivered = 50}));
    EXPECT_THAT(profile.kernel_samples, IsEmpty());
  }

 private:
  const std::string path_ = testing::TempDir() + "inside-" + std::to_string(getpid()) + ".cprof";
};

ISOLATED_TEST(SampledGpu, EachSampleCountsOnceUnderItsReason) {
  const proto::Profile profile = record([&](GpuProfiler&) {
    for (int i = 0; i < 10; ++i) {
      issue("cuLaunchKernel", {.name = "_Z4copyPf", .stall = "long_scoreboard"});
      issue("cuLaunchKernel", {.name = "tile", .stall = i < 6 ? "barrier" : "of_a_later_gpu"});
    }
  });
  EXPECT_EQ(samples_of(profile), (Counts{{"copy(float*)", 100},
                                         {"copy(float*) [waiting for memory]", 300},
                                         {"copy(float*) passed over", 200},
                                         {"tile", 100},
                                         {"tile [waiting for a barrier]", 180},
                                         {"tile [waiting for something else]", 120},
                                         {"tile passed over", 200}}));
  EXPECT_THAT(profile.notes, IsEmpty());
  EXPECT_FALSE(fake().truth().sampling);
  EXPECT_EQ(fake().truth().finalizations, 1U);
}

ISOLATED_TEST(SampledGpu, ItIsOffUnlessAskedFor) {
  const proto::Profile profile = record([&](GpuProfiler&) { launch(10); }, false);
  EXPECT_THAT(profile.kernel_samples, IsEmpty());
  EXPECT_EQ(fake().truth().sampling_starts, 0U);
}

ISOLATED_TEST(SampledGpu, AModuleFromBeforeTheProfileHasItsLines) {
  void* module = nullptr;
  driver("cuModuleLoadData", &module, two_kernels().c_str());
  for (int run = 0; run < 2; ++run) {
    const Counts counts = samples_of(record([&](GpuProfiler&) { launch(1, "first"); }));
    EXPECT_EQ(counts.at("first first outer(float) inner(float)"), 10U);
    EXPECT_EQ(counts.at("first first outer(float) inner(float) [waiting for arithmetic]"), 30U);
  }
}

ISOLATED_TEST(SampledGpu, ItCanBeginAndEndWithinAProfile) {
  const auto middle_part = [&](GpuProfiler& gpu) {
    launch(5, "before");
    gpu.look_inside_kernels(true);
    launch(5, "during");
    gpu.look_inside_kernels(false);
    launch(5, "after");
  };
  const proto::Profile profile = record(middle_part, false);
  EXPECT_EQ(samples_of(profile), (Counts{{"during", 50},
                                         {"during [waiting for arithmetic]", 150},
                                         {"during passed over", 100}}));
  EXPECT_EQ(profile.gpu_records.size(), 15U);
}

ISOLATED_TEST(SampledGpu, ADestroyedContextKeepsItsSamplesAndTheNextIsSampled) {
  const proto::Profile profile = record([&](GpuProfiler&) {
    launch(3, "old");
    driver("cuDevicePrimaryCtxReset_v2", 0);
    launch(4, "new");
  });
  EXPECT_EQ(samples_of(profile).at("old"), 30U);
  EXPECT_EQ(samples_of(profile).at("new"), 40U);
  EXPECT_THAT(profile.notes, IsEmpty());
}

ISOLATED_TEST(SampledGpu, ItIsNeverSwitchedWhileSixteenThreadsAreInTheDriver) {
  constexpr int kThreads = 16;
  constexpr uint64_t kSwitches = 8;
  std::atomic<uint64_t> kernels = 0;
  const proto::Profile profile = record([&](GpuProfiler& gpu) {
    void* graph = capture_graph([&] { launch(3); });
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int i = 0; i < kThreads; ++i) {
      threads.emplace_back([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); kernels += 4) {
          launch(1);
          driver("cuGraphLaunch", graph, nullptr);
          std::this_thread::sleep_for(std::chrono::microseconds(500));
        }
      });
    }
    for (uint64_t round = 0; round < kSwitches; ++round) {
      while (!fake().truth().sampling) std::this_thread::yield();
      gpu.look_inside_kernels(false);
      gpu.look_inside_kernels(true);
    }
  });
  EXPECT_EQ(fake().truth().sampling_changes_beside_calls, 0U);
  EXPECT_GE(fake().truth().sampling_starts, 2U);
  EXPECT_EQ(profile.gpu_records.size(), kernels);
}

ISOLATED_TEST(SampledGpu, ItDoesNotBeginDuringACapture) {
  record([&](GpuProfiler&) {
    void* graph = capture_graph([&] {
      launch(3);
      EXPECT_EQ(fake().truth().sampling_starts, 0U);
    });
    driver("cuGraphLaunch", graph, nullptr);
    EXPECT_EQ(fake().truth().sampling_starts, 1U);
  });
}

ISOLATED_TEST(SampledGpu, DeniedCountersGiveANoteThatNamesTheSetting) {
  fake().settings().counters_result = 35;
  expect_whole_profile_with_note("NVreg_RestrictProfilingToAdminUsers=0");
}

ISOLATED_TEST(SampledGpu, BusyCountersGiveANote) {
  fake().settings().counters_result = 26;
  expect_whole_profile_with_note("another process holds the GPU's counters");
}

ISOLATED_TEST(SampledGpu, AnOldReleaseGivesANote) {
  fake().settings().version = 24;
  expect_whole_profile_with_note("12.8 Update 1 or later");
}

ISOLATED_TEST(SampledGpu, AClaimOnTheSameGpuIsRespected) {
  library();
  const CounterClaim earlier;
  expect_whole_profile_with_note("another process holds the GPU's counters");
}

// As a data loader's workers do.
ISOLATED_TEST(SampledGpu, AForkedChildDoesNotKeepTheClaim) {
  library();
  std::optional<CounterClaim> claim(std::in_place);
  ASSERT_TRUE(CounterClaim().is_held_by_another());
  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe(pipe_ends.data()), 0);
  char started = 0;
  const pid_t child = fork();
  if (child == 0) {
    std::ignore = write(pipe_ends[1], &started, 1);
    pause();
  }
  ASSERT_GT(child, 0);
  EXPECT_EQ(read(pipe_ends[0], &started, 1), 1);
  claim.reset();
  EXPECT_FALSE(CounterClaim().is_held_by_another());
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

ISOLATED_TEST(SampledGpu, CountersThatAreTakenAtTheLastMomentGiveANote) {
  fake().settings().counters_are_taken_late = true;
  const proto::Profile profile = record([&](GpuProfiler& gpu) {
    gpu.flush();
    launch(50);
  });
  EXPECT_THAT(profile.notes, Contains(HasSubstr("GPU tracing ended early")));
}

ISOLATED_TEST(SampledGpu, AGpuThatRefusesTheSmallBufferGetsTheDefault) {
  fake().settings().takes_only_default_buffer = true;
  const proto::Profile profile = record([&](GpuProfiler& gpu) {
    while (fake().truth().sampling_starts < 2) {
      launch(1, "early");
      gpu.flush();
    }
    launch(5, "plain");
  });
  EXPECT_EQ(samples_of(profile).at("plain"), 50U);
  EXPECT_THAT(profile.notes, IsEmpty());
}

ISOLATED_TEST(SampledGpu, WorkThatNeverEndsLeavesItOnWithANote) {
  TracedRun run({.patience = std::chrono::milliseconds(20)});
  run.tracer().look_inside_kernels(true);
  issue("cuLaunchKernel", {.name = "endless", .duration_ns = uint64_t{1} << 50});
  run.stop();
  EXPECT_THAT(run.notes, Contains(HasSubstr("could not be switched off")));
  EXPECT_EQ(fake().truth().finalizations, 0U);
}

TEST(CallGate, WaitsForALullButNotForEver) {
  using std::chrono::milliseconds;
  CallGate gate;
  gate.await_lull(std::chrono::hours(1));
  gate.enter();
  gate.leave();
  const auto start = std::chrono::steady_clock::now();
  gate.await_lull(std::chrono::hours(1));
  EXPECT_GE(std::chrono::steady_clock::now() - start, milliseconds(1));
  const std::jthread launcher([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); gate.leave()) gate.enter();
  });
  gate.await_lull(milliseconds(20));
}

TEST(GivenTexts, EachStringOfOneNameKeepsItsOwnText) {
  for (const std::string text : {"void k() {}", "void k() { }"}) {
    const std::string source = "a\n#line 1 \"source\"\n" + text + "\n#line 1 \"a.cu\"\n";
    const std::string named = with_text_folders(source);
    const size_t start = named.find('"') + 1;
    const std::string path = named.substr(start, named.find('"', start) - start);
    EXPECT_EQ(given_text_at(path).value_or(GivenText{}).text, text);
    EXPECT_EQ(without_text_folders(named), source);
  }
}

}  // namespace
}  // namespace cofactor::gpu::tracer
