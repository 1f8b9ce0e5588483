#pragma once

#include <unistd.h>

#include <csignal>

#include "profiler/agent/clocks.hpp"
#include "profiler/agent/system.hpp"

namespace cofactor::bench {

// An empty handler on the profiler's clock: what any sampler at this rate must cost.
class EmptyHandler {
 public:
  explicit EmptyHandler(int rate) {
    struct sigaction action {};
    action.sa_sigaction = [](int, siginfo_t*, void*) {};
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    sigaction(SIGURG, &action, nullptr);
    const int64_t period = profiler::agent::kSecond / rate;
    if (perf_.open_task_clock(gettid(), period) == 0) return;
    timer_.open(CLOCK_THREAD_CPUTIME_ID, gettid());
    timer_.arm(period, period);
  }
  ~EmptyHandler() {
    perf_.close();
    timer_.close();
    signal(SIGURG, SIG_DFL);
  }
  EmptyHandler(const EmptyHandler&) = delete;
  EmptyHandler& operator=(const EmptyHandler&) = delete;

 private:
  profiler::agent::PerfSignal perf_;
  profiler::agent::TimerSignal timer_;
};

}  // namespace cofactor::bench
