// The CUDA part of the library that `cofactor record -- COMMAND` injects. The driver and NVTX call
// these two functions when the program first uses them.
#include <cstdlib>
#include <mutex>

#include "gpu/tracer/agent/agent_options.hpp"
#include "gpu/tracer/agent/wire.hpp"
#include "gpu/tracer/cupti/attachment.hpp"
#include "profiler/inject/process.hpp"

namespace cofactor::gpu::tracer {
namespace {

Tracer* injected_tracer = nullptr;

// What the collector had no room for is counted as dropped in the next batch.
void send_to_collector(Batch batch) {
  static uint64_t unsent = 0;
  batch.dropped += unsent;
  unsent = send_batch(batch, profiler::agent::kMaxMessageBytes, [](auto message) {
    return profiler::agent::send_message(kGpuTopic, message.data(), message.size());
  });
}

void start_injected_tracer() {
  injected_tracer = new Tracer(options_for_agent(send_to_collector));
  injected_tracer->attach();
  // Registered after CUPTI was loaded, so it runs before CUPTI's and the driver's destructors.
  std::atexit([] { injected_tracer->stop(true); });
  profiler::inject::before_stop([] { injected_tracer->await_delivery(); });
}

}  // namespace
}  // namespace cofactor::gpu::tracer

extern "C" [[gnu::visibility("default")]] int InitializeInjection() noexcept {
  static std::once_flag once;
  if (cofactor::profiler::inject::is_profiled_process()) {
    std::call_once(once, cofactor::gpu::tracer::start_injected_tracer);
  }
  return 1;
}

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    const void* (*get_export_table)(uint32_t)) noexcept {
  return cofactor::gpu::tracer::connect_nvtx(get_export_table);
}
