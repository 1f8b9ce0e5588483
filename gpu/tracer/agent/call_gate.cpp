#include "gpu/tracer/agent/call_gate.hpp"

#include <thread>

namespace cofactor::gpu::tracer {
namespace {

// The calling thread's way into the driver. A process has one gate.
struct Passage {
  uint64_t era = 0;
  int depth = 0;  // The driver calls its own functions.
};
thread_local Passage passage;
thread_local bool closes_gate = false;

template <typename Test>
bool await(std::chrono::milliseconds patience, Test test) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!test()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

}  // namespace

CallGate::Closure::Closure(CallGate& gate, std::chrono::milliseconds patience) : gate_(gate) {
  closes_gate = true;
  gate.closed_ = true;
  const uint32_t own = gate.has_this_thread_inside() ? 1 : 0;
  is_alone_ = await(patience, [&] { return static_cast<uint32_t>(gate.state_) <= own; }) &&
              gate.open_captures == 0;
}

CallGate::Closure::~Closure() {
  gate_.closed_ = false;
  closes_gate = false;
}

bool CallGate::has_this_thread_inside() const {
  return passage.depth > 0 && passage.era == state_ >> kEraShift;
}

void CallGate::enter() {
  constexpr std::chrono::seconds kLongestWait(20);
  if (has_this_thread_inside()) {
    ++passage.depth;
    return;
  }
  was_entered_.store(true, std::memory_order_relaxed);
  for (bool must_wait = !closes_gate;;) {
    passage = {state_++ >> kEraShift, 1};
    if (!closed_ || !must_wait) return;
    leave();
    must_wait = await(kLongestWait, [this] { return !closed_; });
  }
}

void CallGate::leave() {
  if (passage.depth == 0 || --passage.depth > 0) return;
  uint64_t state = state_;
  while (state >> kEraShift == passage.era && !state_.compare_exchange_weak(state, state - 1)) {
  }
}

void CallGate::await_lull(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (was_entered_.exchange(false) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void CallGate::forget_calls() {
  state_ = ((state_ >> kEraShift) + 1) << kEraShift;
  open_captures = 0;
}

}  // namespace cofactor::gpu::tracer
