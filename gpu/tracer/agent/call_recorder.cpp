#include "gpu/tracer/agent/call_recorder.hpp"

#include "gpu/tracer/agent/clock.hpp"
#include "gpu/tracer/agent/thread_log.hpp"

namespace cofactor::gpu::tracer {

void CallRecorder::log_entry(CallRole role, uint32_t correlation, CaptureId stack) {
  constexpr size_t kMaxNesting = 8;
  const uint64_t time_ns = now_ns();
  ThreadLog& log = ThreadLog::current();
  const std::lock_guard lock(log.mutex());
  const Phase phase = phase_;
  if (phase == Phase::kOff) return;

  auto& open_calls = log.open_calls();
  if (open_calls.size() == kMaxNesting) open_calls.erase(open_calls.begin());
  open_calls.push_back({correlation, role});
  const bool owes_kernel = role == CallRole::kKernel && phase == Phase::kOn;
  log.append({owes_kernel ? HostEvent::Kind::kKernel : HostEvent::Kind::kWork,
              correlation,
              {stack, time_ns, log.ranges()}});
}

void CallRecorder::leave(CallRole role, uint32_t correlation, bool succeeded) {
  if (blocks(role)) host_.set_waiting(false);
  if (role == CallRole::kWait) return;

  ThreadLog& log = ThreadLog::current();
  const std::lock_guard lock(log.mutex());
  auto& open_calls = log.open_calls();
  if (open_calls.empty() || open_calls.back().correlation != correlation) return;
  if (!succeeded || open_calls.back().built_graph_node) {
    log.append({HostEvent::Kind::kWithdrawn, correlation});
  } else if (phase_ != Phase::kOn) {
    log.append({HostEvent::Kind::kExcused, correlation});
  }
  open_calls.pop_back();
}

CaptureId CallRecorder::build_graph_node() {
  ThreadLog& log = ThreadLog::current();
  std::unique_lock lock(log.mutex());
  if (!log.open_calls().empty()) {
    ThreadLog::OpenCall& call = log.open_calls().back();
    if (call.role == CallRole::kGraph) return 0;
    call.built_graph_node = true;
  }
  lock.unlock();
  return host_.capture_stack();
}

}  // namespace cofactor::gpu::tracer
