// What one sample costs at 1,000 Hz, beside an empty handler, and what one capture costs.
//
// A loop that does nothing but read the clock sees each interruption as a gap. The handler's time
// is the median gap less the empty handler's, from alternating rounds; the collector's and the
// watcher's is the CPU time of all other threads.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <vector>

#include "profiler/session/session.hpp"
#include "tools/bench/profiler/floor.hpp"

namespace {

using namespace cofactor;
using profiler::agent::kMillisecond;
using profiler::agent::monotonic_now;
using profiler::agent::read_clock;

constexpr int kRate = 1000;
constexpr int kRounds = 60;

// A runtime's stack. Its innermost frames change all the time, as a real program's do.
constexpr size_t kChangingFrames = 8;
std::vector<uintptr_t> vm_stack;
uintptr_t native_limit;

void walk(void*, const cofactor_context* context, cofactor_stack* stack) {
  if (context->origin == COFACTOR_FROM_CALL) {
    cofactor_stack_push_native(stack, &context->registers, native_limit);
  } else {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1;
    for (size_t i = 0; i < kChangingFrames; ++i)
      vm_stack[i] = 4096 + 16 * i + (state >> (40 + i) & 1);
  }
  cofactor_stack_push_returns(stack, vm_stack.data(), vm_stack.size());
}

int resolve(uintptr_t address, void (*emit)(void*, const cofactor_frame*), void* sink) {
  const std::string name = std::to_string(address);
  cofactor_frame frame{};
  frame.name = name.c_str();
  emit(sink, &frame);
  return 1;
}

void use_runtime(size_t depth) {
  vm_stack.resize(depth);
  for (size_t i = 0; i < depth; ++i) vm_stack[i] = 8192 + i % 100;
  cofactor_runtime runtime{};
  runtime.walk = depth != 0 ? walk : nullptr;
  runtime.resolve = resolve;
  cofactor_set_runtime(&runtime);
}

template <int kKind = 0>
[[gnu::noinline]] void at_native_depth(int depth, const std::function<void()>& work) {
  depth <= 1 ? work() : at_native_depth<(kKind + 1) % 25>(depth - 1, work);
  asm volatile("" : : "i"(kKind));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

// In microseconds.
double median_gap(int64_t span) {
  std::vector<double> gaps;
  gaps.reserve(10'000);
  for (int64_t last = monotonic_now(), end = last + span; last < end;) {
    const int64_t now = monotonic_now();
    if (now - last > 2000) gaps.push_back(static_cast<double>(now - last) / 1000);
    last = now;
  }
  return median(gaps);
}

int64_t others_cpu() {
  const int64_t own = read_clock(CLOCK_THREAD_CPUTIME_ID);
  return read_clock(CLOCK_PROCESS_CPUTIME_ID) - own;
}

void measure_samples(const char* name, size_t vm_depth, int native_depth, proto::Clock clock) {
  use_runtime(vm_depth);
  const profiler::RecordingOptions options{.rate = kRate, .clock = clock, .path = "/dev/null"};
  std::vector<double> floor;
  std::vector<double> extra;
  int64_t others = 0;
  int64_t own = 0;
  at_native_depth(native_depth, [&] {
    for (int round = 0; round < kRounds; ++round) {
      {
        const bench::EmptyHandler handler(kRate);
        floor.push_back(median_gap(30 * kMillisecond));
      }
      const profiler::Session session(options);
      extra.push_back(median_gap(30 * kMillisecond) - floor.back());
    }
    // The other threads wake too seldom for short rounds, and start by reading symbols.
    const profiler::Session session(options);
    median_gap(1000 * kMillisecond);
    others = -others_cpu();
    own = -read_clock(CLOCK_THREAD_CPUTIME_ID);
    median_gap(2400 * kMillisecond);
    others += others_cpu();
    own += read_clock(CLOCK_THREAD_CPUTIME_ID);
  });
  const double handler = median(extra);
  const double collector = 1e6 / kRate * static_cast<double>(others) / static_cast<double>(own);
  printf("%-28s %10.1f %10.1f %10.1f %10.1f\n", name, median(floor), handler, collector,
         handler + collector);
}

// From inside the handler, where the caches are as cold as a sample finds them.
void measure_native_walk(const char* name, int depth) {
  static std::vector<double> times;
  times.reserve(10'000);
  cofactor_runtime runtime{};
  runtime.walk = [](void*, const cofactor_context* context, cofactor_stack* stack) {
    const int64_t start = monotonic_now();
    cofactor_stack_push_native(stack, &context->registers, 0);
    times.push_back(static_cast<double>(monotonic_now() - start) / 1000);
  };
  cofactor_set_runtime(&runtime);
  at_native_depth(depth, [] {
    const profiler::Session session({.rate = kRate, .clock = proto::Clock::kCpu});
    median_gap(1000 * kMillisecond);
  });
  printf("%-28s %10.2f\n", name, median(times));
}

void measure_captures(const char* name, size_t vm_depth, int native_depth) {
  constexpr int kCaptures = 100'000;
  use_runtime(vm_depth);
  const profiler::Session session({.rate = 1});
  asm volatile("mov %%rsp, %0" : "=r"(native_limit));
  std::vector<double> times;
  at_native_depth(native_depth, [&] {
    for (int round = 0; round < 5; ++round) {
      const int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
      for (int i = 0; i < kCaptures; ++i) profiler::agent::capture_stack();
      times.push_back(static_cast<double>(read_clock(CLOCK_THREAD_CPUTIME_ID) - start));
    }
  });
  printf("%-28s %10.2f\n", name, median(times) / kCaptures / 1000);
}

}  // namespace

int main() {
  cofactor_attach_thread(nullptr);
  printf("%-29s %10s %10s %10s %10s\n", "µs a sample", "floor", "handler", "collector", "both");
  measure_samples("VM depth 50, wall clock", 50, 1, proto::Clock::kWall);
  measure_samples("VM depth 50, CPU clock", 50, 1, proto::Clock::kCpu);
  measure_samples("VM depth 10,000, wall clock", 10'000, 1, proto::Clock::kWall);
  measure_samples("native depth 100, CPU clock", 0, 100, proto::Clock::kCpu);
  printf("\nµs a walk in the handler\n");
  measure_native_walk("native depth 100", 93);
  printf("\nµs a capture\n");
  measure_captures("VM depth 30", 30, 1);
  measure_captures("VM depth 30, native 12", 30, 11);
  measure_captures("native depth 100", 0, 95);
}
