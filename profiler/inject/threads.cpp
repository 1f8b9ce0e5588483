// Each new thread is sampled from its first instruction, however short its life.
#include "profiler/agent/agent.hpp"
#include "profiler/inject/libc.hpp"
#include "profiler/inject/process.hpp"
#include "profiler/inject/signals.hpp"

namespace cofactor::profiler::inject {
namespace {

template <typename Result>
struct ThreadStart {
  Result (*routine)(void*);
  void* argument;
  bool blocks_sample_signal;
};

template <typename Result>
Result run_thread(void* boxed) {
  auto start = *static_cast<ThreadStart<Result>*>(boxed);
  free(boxed);
  adopt_signal_mask(start.blocks_sample_signal);
  agent::thread_started(reinterpret_cast<const void*>(start.routine));
  return start.routine(start.argument);
}

// `create` takes a routine and its argument, and gives 0 if it started the thread.
template <typename Result, typename Create>
int create_thread(Result (*routine)(void*), void* argument, bool inherits_mask, Create create) {
  start_process();
  using Start = ThreadStart<Result>;
  auto* start = is_profiled_process() ? static_cast<Start*>(malloc(sizeof(Start))) : nullptr;
  if (start == nullptr) return create(routine, argument);
  *start = {routine, argument, inherits_mask && program_blocks_sample_signal()};
  int error = create(run_thread<Result>, start);
  if (error != 0) free(start);
  return error;
}

}  // namespace
}  // namespace cofactor::profiler::inject

extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  using namespace cofactor::profiler::inject;
  sigset_t own_mask;
  bool has_mask = attributes != nullptr && pthread_attr_getsigmask_np(attributes, &own_mask) == 0;
  return create_thread(routine, argument, !has_mask, [&](auto* run, void* with) {
    return libc().pthread_create(thread, attributes, run, with);
  });
}

int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  using namespace cofactor::profiler::inject;
  return create_thread(routine, argument, true, [&](auto* run, void* with) {
    return libc().thrd_create(thread, run, with);
  });
}

}  // extern "C"
