#include "gpu/tracer/cupti/callbacks.hpp"

#include <new>
#include <string>
#include <string_view>
#include <utility>

#include "gpu/driver/faults.hpp"

namespace cofactor::gpu::tracer {
namespace {

// Not passed as the subscription's data: CUPTI does not promise that a call which overlaps a change
// of subscriber gets a function and data that belong together.
std::atomic<Callbacks*> subscribed = nullptr;
thread_local bool finalize_wanted = false;
thread_local bool heard_test_call = false;

}  // namespace

void Callbacks::subscribe(cupti::Subscriber guests) {
  subscribed = this;
  if (guests != nullptr) {
    subscription_.borrow(guests);
  } else {
    subscription_.open(cupti_, on_event);
  }
}

void Callbacks::follow_work() {
  for (cupti::CallbackId id = 1; id < cupti::kMaxCallbacks; ++id) {
    const char* name = nullptr;
    if (cupti_.callback_name(cupti::kDriverCalls, id, &name) != cupti::kSuccess) continue;
    if (name == nullptr) continue;
    if (std::string_view(name) == kHarmlessCall) harmless_call_id_ = id;
    if (std::string_view(name) == kTestCall) test_call_id_ = id;
    const CallRole role = role_of_call(name);
    if (role == CallRole::kIgnored) continue;
    roles_[id] = role;
    if (role == CallRole::kTakesLocks) continue;
    // A release that is newer than the driver names calls that it then refuses to follow.
    const cupti::Result result = subscription_.follow(cupti_, cupti::kDriverCalls, id);
    if (std::string_view(name) == "cuLaunchKernel") cupti_.check(result, "follow launches");
  }
  for (const cupti::CallbackId id : {cupti::kGraphNodeCreated, cupti::kGraphNodeCloned}) {
    cupti_.check(subscription_.follow(cupti_, cupti::kResources, id), "follow graphs");
  }
  subscription_.follow(cupti_, cupti::kState, cupti::kFatalError);
}

// A module that was loaded before tracing began is first heard of when it is used.
void Callbacks::follow_for_sampling() {
  const auto follow = [&](cupti::Domain domain, cupti::CallbackId id) {
    if (subscription_.use_of(domain, id) == Subscription::Use::kNone)
      subscription_.follow(cupti_, domain, id);
  };
  for (cupti::CallbackId id = 1; id < cupti::kMaxCallbacks; ++id) {
    if (roles_[id] == CallRole::kTakesLocks) follow(cupti::kDriverCalls, id);
  }
  for (const auto id : {cupti::kContextEnding, cupti::kModuleLoaded, cupti::kModuleUsed}) {
    follow(cupti::kResources, id);
  }
  follow(cupti::kDriverCalls, test_call_id_);
}

bool Callbacks::do_come() const {
  int version = 0;
  heard_test_call = false;
  if (make_test_call_ != nullptr) make_test_call_(&version);
  return heard_test_call;
}

// With other threads inside the driver, the one safe place to finalize is the exit callback of a
// driver call. So we make a harmless one.
void Callbacks::finalize_cupti() {
  subscription_.follow_nothing(cupti_);
  finalize_wanted = true;
  if (make_harmless_call_ != nullptr) {
    subscription_.follow(cupti_, cupti::kDriverCalls, harmless_call_id_);
    void* context = nullptr;
    make_harmless_call_(&context);
  }
  // A driver that was never initialized makes no callbacks.
  if (std::exchange(finalize_wanted, false)) {
    subscription_.close(cupti_);
    cupti_.finalize();
  }
}

bool Callbacks::claim_event(cupti::Domain domain, cupti::CallbackId id, const void* event) {
  const Subscription::Use use = subscription_.use_of(domain, id);
  if (use != Subscription::Use::kNone) on_event(nullptr, domain, id, event);
  return use == Subscription::Use::kOursAlone;
}

void Callbacks::on_event(void* /*data*/, cupti::Domain domain, cupti::CallbackId id,
                         const void* event) noexcept {
  Callbacks& callbacks = *subscribed;
  if (callbacks.calls_.is_off()) return;
  try {
    if (domain == cupti::kDriverCalls && id < cupti::kMaxCallbacks) {
      callbacks.on_driver_call(callbacks.roles_[id], *static_cast<const cupti::DriverCall*>(event));
    } else if (domain == cupti::kResources) {
      callbacks.on_resource(id, *static_cast<const cupti::ResourceEvent*>(event));
    } else if (domain == cupti::kState) {
      callbacks.faults_.in_cupti = true;
      const char* message = static_cast<const cupti::StateEvent*>(event)->message;
      callbacks.ledger_.note(std::string("GPU tracing ended early, since CUPTI failed: ") +
                             (message != nullptr ? message : "it gave no reason"));
    }
  } catch (const std::bad_alloc&) {
    return;  // the call goes unlogged, and its records will count as unattributed
  }
}

void Callbacks::on_driver_call(CallRole role, const cupti::DriverCall& call) {
  const bool entering = call.is_exit == 0;
  if (entering && passes_gate(role)) on_entry_to_gate(role, call);
  follow_call(role, call);
  if (!entering && passes_gate(role)) on_exit_from_gate(role);
}

// Inline, so that each capture has one frame less to unwind.
[[gnu::always_inline]] inline void Callbacks::follow_call(CallRole role,
                                                          const cupti::DriverCall& call) {
  const bool entering = call.is_exit == 0;
  const int result = entering ? 0 : *call.result;
  switch (role) {
    case CallRole::kTakesLocks:
      return;
    case CallRole::kIgnored:
      heard_test_call = true;
      if (!entering && std::exchange(finalize_wanted, false)) cupti_.finalize();
      return;
    case CallRole::kBeginCapture:
      if (!entering && result == 0) ++gate_.open_captures;
      return;
    case CallRole::kEndCapture:
      if (!entering && gate_.open_captures > 0) --gate_.open_captures;
      return;
    case CallRole::kDestroyContext:
      if (entering) cupti_.flush(0);
      return;
    case CallRole::kStartProfiler:
    case CallRole::kStopProfiler:
      if (entering) calls_.ask_to_record(role == CallRole::kStartProfiler);
      return;
    case CallRole::kPoll:
      break;
    default:
      if (entering) {
        if (role == CallRole::kGraph) saw_graph_.store(true, std::memory_order_relaxed);
        calls_.enter(role, call.correlation);
      } else {
        calls_.leave(role, call.correlation, result == 0);
      }
  }
  if (cu::is_fault(result) && !faults_.in_kernel.exchange(true)) {
    ledger_.note("a kernel faulted (CUDA error " + std::to_string(result) +
                 "), so the GPU work issued around it has no times");
  }
}

void Callbacks::on_entry_to_gate(CallRole role, const cupti::DriverCall& call) {
  if (sampler_.is_on() && !gate_.has_this_thread_inside()) {
    const bool launches = role == CallRole::kKernel || role == CallRole::kGraph;
    if (launches) sampler_.before_launch(call.context, call.context_id);
    if (role == CallRole::kDestroyContext) sampler_.before_destroying();
  }
  gate_.enter();
}

void Callbacks::on_exit_from_gate(CallRole role) {
  gate_.leave();
  if (role == CallRole::kDestroyContext && !gate_.has_this_thread_inside()) {
    sampler_.after_destroying();
  }
}

void Callbacks::on_resource(cupti::CallbackId id, const cupti::ResourceEvent& event) {
  if (id == cupti::kContextEnding) {
    sampler_.on_context_ending(event.context);
  } else if (id == cupti::kModuleLoaded || id == cupti::kModuleUsed) {
    if (sampler_.is_on())
      sampler_.on_module(*static_cast<const cupti::ModuleEvent*>(event.details));
  } else {
    on_graph_node(id, *static_cast<const cupti::GraphNodeEvent*>(event.details));
  }
}

void Callbacks::on_graph_node(cupti::CallbackId id, const cupti::GraphNodeEvent& event) {
  saw_graph_ = true;
  uint64_t node = 0;
  cupti_.graph_node_id(event.node, &node);
  if (id == cupti::kGraphNodeCloned) {
    uint64_t original = 0;
    cupti_.graph_node_id(event.original_node, &original);
    ledger_.graph_node_cloned(node, original);
  } else if (const CaptureId stack = calls_.build_graph_node()) {
    ledger_.graph_node_built(node, stack);
  }
}

}  // namespace cofactor::gpu::tracer
