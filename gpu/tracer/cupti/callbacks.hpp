// The callbacks that CUPTI makes for the driver's calls and resources: which ones the tracer asks
// for, and what it does in each. They run on the program's threads, and never take the Turn.
#pragma once

#include <array>
#include <atomic>

#include "gpu/tracer/agent/call_gate.hpp"
#include "gpu/tracer/agent/call_recorder.hpp"
#include "gpu/tracer/agent/ledger.hpp"
#include "gpu/tracer/cupti/faults.hpp"
#include "gpu/tracer/cupti/kernel_sampler.hpp"
#include "gpu/tracer/cupti/subscription.hpp"

namespace cofactor::gpu::tracer {

class Callbacks {
 public:
  Callbacks(const Cupti& cupti, Ledger& ledger, Faults& faults, CallRecorder& calls, CallGate& gate,
            KernelSampler& sampler)
      : cupti_(cupti),
        ledger_(ledger),
        faults_(faults),
        calls_(calls),
        gate_(gate),
        sampler_(sampler) {}

  // Borrows the guest's subscription, if there is one. These two throw CuptiUnusable.
  void subscribe(cupti::Subscriber guests);
  void follow_work();
  // Adds those that the KernelSampler needs.
  void follow_for_sampling();

  // Makes a call, and gives whether its callback came. It needs follow_for_sampling.
  [[nodiscard]] bool do_come() const;
  [[nodiscard]] bool saw_graph() const { return saw_graph_; }

  void unsubscribe() { subscription_.close(cupti_); }
  // The same, and CUPTI is unloaded from the driver.
  void finalize_cupti();
  // Ends them with no call into CUPTI, which may have finalized itself.
  void forget() { subscription_.forget(); }

  // See Borrower::claim_event.
  bool claim_event(cupti::Domain domain, cupti::CallbackId id, const void* event);

 private:
  static constexpr const char* kHarmlessCall = "cuCtxGetCurrent";
  static constexpr const char* kTestCall = "cuDriverGetVersion";  // Programs seldom make it.

  static void on_event(void* data, cupti::Domain domain, cupti::CallbackId id,
                       const void* event) noexcept;
  void on_driver_call(CallRole role, const cupti::DriverCall& call);
  void follow_call(CallRole role, const cupti::DriverCall& call);
  void on_entry_to_gate(CallRole role, const cupti::DriverCall& call);
  void on_exit_from_gate(CallRole role);
  void on_resource(cupti::CallbackId id, const cupti::ResourceEvent& event);
  void on_graph_node(cupti::CallbackId id, const cupti::GraphNodeEvent& event);

  const Cupti& cupti_;
  Ledger& ledger_;
  Faults& faults_;
  CallRecorder& calls_;
  CallGate& gate_;
  KernelSampler& sampler_;
  int (*make_harmless_call_)(void**) =
      reinterpret_cast<decltype(make_harmless_call_)>(loaded_driver_function(kHarmlessCall));
  int (*make_test_call_)(int*) =
      reinterpret_cast<decltype(make_test_call_)>(loaded_driver_function(kTestCall));

  Subscription subscription_;
  std::array<CallRole, cupti::kMaxCallbacks> roles_{};
  cupti::CallbackId harmless_call_id_ = 0;
  cupti::CallbackId test_call_id_ = 0;
  std::atomic<bool> saw_graph_ = false;
};

}  // namespace cofactor::gpu::tracer
