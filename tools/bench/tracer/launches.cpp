// launches cost FILE: times a launch from a native stack 30 deep; see compare.py.
// launches soak FILE: checks counts and memory over 2 million launches and 200 starts and stops.
#include <malloc.h>

#include <cstdio>
#include <filesystem>
#include <string>

#include "gpu/tracer/gpu_profiler.hpp"
#include "profiler/session/session.hpp"
#include "proto/reader.hpp"
#include "tools/bench/tracer/launcher.hpp"
#include "tools/bench/tracer/real_gpu.hpp"

namespace cofactor::gpu::tracer {
namespace {

constexpr int kStackDepth = 30;

struct Profiling {
  explicit Profiling(const std::string& path) : session({.path = path}) {}
  profiler::Session session;
  GpuProfiler gpu;
};

template <typename Body>
[[gnu::noinline]] void at_depth(int depth, const Body& body) {
  if (depth == 0) return body();
  at_depth(depth - 1, body);
  asm volatile("");  // Keeps the call from becoming a jump.
}

void print_cost(const char* name) {
  at_depth(kStackDepth, [&] { std::printf("%s %.0f\n", name, launcher_measure()); });
}

void measure_cost(const std::string& path) {
  launcher_measure();
  print_cost("before");
  {
    const Profiling profiling(path);
    print_cost("profiled");
  }
  print_cost("after");
  launcher_start_floor();
  print_cost("floor");
  launcher_stop_floor();
}

void print_memory(const std::string& when) {
  const auto heap = mallinfo2();
  std::printf("%s: %.1f MiB resident, %.1f MiB allocated\n", when.c_str(),
              static_cast<double>(resident_bytes()) / (1 << 20),
              static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20));
}

bool holds_exactly(const std::string& path, size_t launches) {
  const proto::Profile profile = proto::read_file(path).profile;
  size_t attributed = 0;
  for (const auto& record : profile.gpu_records) attributed += record.stack != 0 ? 1 : 0;
  if (attributed == launches && profile.counters.gpu_issued == launches) return true;
  std::printf("WRONG: %zu launched, %zu issued, %zu attributed\n", launches,
              profile.counters.gpu_issued, attributed);
  return false;
}

bool soak(const std::string& path) {
  constexpr int kLaunches = 2'000'000;
  bool exact = true;
  for (int cycle = 1; cycle <= 200; ++cycle) {
    {
      const Profiling profiling(path);
      launcher_launch(100);
    }
    exact = exact && holds_exactly(path, 100);
    if (cycle % 50 == 0) print_memory(std::to_string(cycle) + " cycles");
  }
  {
    const Profiling profiling(path);
    for (int quarter = 1; quarter <= 4; ++quarter) {
      at_depth(kStackDepth, [] { launcher_launch(kLaunches / 4); });
      print_memory(std::to_string(quarter * kLaunches / 4) + " launches");
    }
  }
  std::printf("%.2f bytes a launch in the file\n",
              static_cast<double>(std::filesystem::file_size(path)) / kLaunches);
  exact = exact && holds_exactly(path, kLaunches);
  std::puts(exact ? "all counts exact" : "counts WRONG");
  return exact;
}

}  // namespace
}  // namespace cofactor::gpu::tracer

int main(int count, char** arguments) {
  if (count != 3) return std::fputs("usage: launches cost|soak FILE\n", stderr), 2;
  launcher_open();
  if (std::string(arguments[1]) == "soak") return cofactor::gpu::tracer::soak(arguments[2]) ? 0 : 1;
  cofactor::gpu::tracer::measure_cost(arguments[2]);
}
