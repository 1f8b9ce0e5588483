#pragma once

#include <barrier>
#include <cstddef>
#include <thread>
#include <vector>

#include "tools/bench/tracer/real_gpu.hpp"

namespace cofactor::gpu::tracer {

// Threads that each launch kernels and replay a graph on a stream of their own, round by round.
class LaunchingThreads {
  static constexpr size_t kPlainLaunches = 20;
  static constexpr size_t kGraphNodes = 3;
  static constexpr size_t kReplays = 4;

 public:
  static constexpr int kCount = 16;
  static constexpr size_t kKernelsEach = kPlainLaunches + kGraphNodes * kReplays;

  LaunchingThreads(const RealGpu& gpu, void (*on_start)(int thread)) {
    for (int thread = 0; thread < kCount; ++thread) {
      threads_.emplace_back([&gpu, on_start, thread, this] {
        on_start(thread);
        work(gpu);
      });
    }
    step_.arrive_and_wait();
  }

  ~LaunchingThreads() {
    done_ = true;
    step_.arrive_and_wait();
  }

  // Returns with the work still in flight.
  void launch_round() {
    step_.arrive_and_wait();
    step_.arrive_and_wait();
  }

 private:
  void work(const RealGpu& gpu) {
    gpu.use_on_this_thread();
    CUstream own = RealGpu::new_stream();
    CUgraphExec graph = RealGpu::capture_graph(own, [&] { gpu.launch(kGraphNodes, own); });
    for (;;) {
      step_.arrive_and_wait();
      step_.arrive_and_wait();
      if (done_) return;
      gpu.launch(kPlainLaunches, own);
      for (size_t i = 0; i < kReplays; ++i) CHECKED(cuGraphLaunch, graph, own);
    }
  }

  std::barrier<> step_{kCount + 1};
  bool done_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace cofactor::gpu::tracer
