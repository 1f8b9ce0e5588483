// The callbacks that the tracer has CUPTI make: on a subscription of its own, or on the guest's.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "gpu/tracer/cupti/library.hpp"

namespace cofactor::gpu::tracer {

// Only use_of may be called while another function runs.
class Subscription {
 public:
  enum class Use : uint8_t { kNone, kOursAlone, kShared };

  // Throws CuptiUnusable if another tool holds CUPTI.
  void open(const Cupti& cupti, cupti::Callback callback);
  void borrow(cupti::Subscriber guests);

  cupti::Result follow(const Cupti& cupti, cupti::Domain domain, cupti::CallbackId id);
  [[nodiscard]] Use use_of(cupti::Domain domain, cupti::CallbackId id) const {
    if (domain >= uses_.size() || id >= cupti::kMaxCallbacks) return Use::kNone;
    return uses_[domain][id].load(std::memory_order_relaxed);
  }

  // Turns off the callbacks that were ours alone.
  void follow_nothing(const Cupti& cupti);
  // Leaves a borrowed subscription open.
  void close(const Cupti& cupti);
  // For when CUPTI has been finalized.
  void forget();

 private:
  cupti::Subscriber subscriber_ = nullptr;
  bool borrowed_ = false;
  std::array<std::array<std::atomic<Use>, cupti::kMaxCallbacks>, cupti::kState + 1> uses_{};
};

}  // namespace cofactor::gpu::tracer
