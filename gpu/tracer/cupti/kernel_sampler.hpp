// Samples the instructions inside kernels, in every context that launches one.
//
// A context's sampling begins in the entry callback of its first launch, and ends when the tracer
// stops. Both happen with the CallGate closed. In between, the tracer's own thread reads the
// samples.
//
// `mutex_` is held during those calls into CUPTI, which take the driver's lock. So a callback that
// the driver makes with its lock held, about a module or a context, takes only `events_mutex_`,
// which is never held during such a call. A thread that waits for `mutex_` is outside the gate.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "gpu/tracer/agent/call_gate.hpp"
#include "gpu/tracer/agent/ledger.hpp"
#include "gpu/tracer/agent/recent_map.hpp"
#include "gpu/tracer/cubin/cubin.hpp"
#include "gpu/tracer/cupti/sampled_context.hpp"

namespace cofactor::gpu::tracer {

class KernelSampler {
 public:
  // Waits that long for the GPU's work to finish, and gives whether it has.
  using AwaitIdle = std::function<bool(std::chrono::milliseconds)>;

  KernelSampler(CallGate& gate, Ledger& ledger) : gate_(gate), ledger_(ledger) {}

  // For the Attachment, which calls them one at a time.

  // If sampling cannot begin, a note says why.
  void begin(const Cupti& cupti);
  // Switching it off waits for the GPU, so with work still running it stays on, unread.
  void end(const AwaitIdle& await_idle);
  // The same with no call into CUPTI, for when that is not safe.
  void leave_on();
  // A context whose buffer has overflowed gives nothing more until it is started again.
  void restart_full_contexts(const AwaitIdle& await_idle);
  std::vector<PlaceInKernel> take();

  [[nodiscard]] bool is_on() const { return is_on_; }
  // Whether CUPTI still samples some context, which makes it unsafe to finalize.
  [[nodiscard]] bool has_contexts() const { return has_contexts_; }

  // For the callbacks of driver calls, outside the gate.
  void before_launch(void* context, uint32_t context_id);
  void before_destroying();
  void after_destroying();

  // For the callbacks of resources.
  void on_module(const cupti::ModuleEvent& module);
  void on_context_ending(void* context);

 private:
  static constexpr size_t kModules = 4096;

  struct Context {
    enum class State : uint8_t { kRead, kFull, kLeftOn };

    uint32_t id = 0;
    std::unique_ptr<SampledContext> sampled;
    bool has_small_buffer = false;
    State state = State::kRead;
  };

  // These need `mutex_`.
  void start_context(void* address, uint32_t id);
  void read_contexts();
  void drop_ended_contexts();
  void stop_contexts(Context::State state, const AwaitIdle& await_idle);
  void drop(void* address);
  void leave_contexts_on();
  void add(const cupti::SampledInstruction& instruction, const SampledContext& context);
  SampledContext::Sink sink();

  void note_failure(const std::string& reason);

  CallGate& gate_;
  Ledger& ledger_;
  std::atomic<bool> is_on_ = false;
  std::atomic<bool> has_contexts_ = false;
  // Rises whenever a context may need starting again, which ends each thread's shortcut.
  std::atomic<uint64_t> version_ = 1;

  std::mutex mutex_;
  std::optional<SamplingApi> api_;
  std::map<void*, Context> contexts_;
  std::vector<std::unique_ptr<SampledContext>> never_stopped_;  // CUPTI may still write to these.
  std::set<uint32_t> refused_;                                  // By id.
  bool was_put_off_ = false;  // A launch has gone by, and its context has not been started since.
  uint64_t next_try_ns_ = 0;  // After the gate would not close.
  int destroying_ = 0;        // Calls under way that may destroy a context.
  bool small_buffer_ = true;
  uint64_t taken_ns_ = 0;
  std::map<std::string, Text, std::less<>> kernels_;
  using PlaceKey = std::tuple<const void*, const void*, uint32_t, proto::Stall>;
  std::map<PlaceKey, PlaceInKernel> places_;

  std::mutex events_mutex_;
  cupti::Result (*checksum_)(cupti::ChecksumRequest*) = nullptr;
  RecentMap<uint32_t, bool> seen_modules_{kModules};
  RecentMap<uint64_t, std::shared_ptr<Cubin>> cubins_{kModules};  // By checksum.
  std::vector<void*> ended_contexts_;
};

}  // namespace cofactor::gpu::tracer
