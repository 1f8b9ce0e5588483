#include "gpu/tracer/cupti/subscription.hpp"

#include <string>

namespace cofactor::gpu::tracer {

void Subscription::open(const Cupti& cupti, cupti::Callback callback) {
  std::array<char, 128> holder{};
  cupti::SubscriberParameters parameters{
      .name = "Cofactor", .holder = holder.data(), .holder_size = holder.size() - 1};
  const cupti::Result result =
      cupti.subscribe_by_name != nullptr
          ? cupti.subscribe_by_name(&subscriber_, callback, nullptr, &parameters)
          : cupti.subscribe(&subscriber_, callback, nullptr);
  borrowed_ = false;
  if (result == cupti::kHeldByAnother) {
    const std::string name = holder.data();
    throw CuptiUnusable("another tool holds CUPTI" + (name.empty() ? "" : " (" + name + ")"));
  }
  cupti.check(result, "subscribe");
}

void Subscription::borrow(cupti::Subscriber guests) {
  subscriber_ = guests;
  borrowed_ = true;
}

cupti::Result Subscription::follow(const Cupti& cupti, cupti::Domain domain, cupti::CallbackId id) {
  const bool shared = borrowed_ && cupti.is_enabled(subscriber_, domain, id);
  uses_[domain][id] = shared ? Use::kShared : Use::kOursAlone;
  return cupti.enable_callback(1, subscriber_, domain, id);
}

void Subscription::follow_nothing(const Cupti& cupti) {
  for (const cupti::Domain domain : {cupti::kDriverCalls, cupti::kResources, cupti::kState}) {
    for (cupti::CallbackId id = 0; id < cupti::kMaxCallbacks; ++id) {
      if (uses_[domain][id] == Use::kOursAlone) cupti.enable_callback(0, subscriber_, domain, id);
    }
  }
  forget();
}

void Subscription::close(const Cupti& cupti) {
  follow_nothing(cupti);
  if (!borrowed_) cupti.unsubscribe(subscriber_);
}

void Subscription::forget() {
  for (auto& domain : uses_) {
    for (std::atomic<Use>& use : domain) use.store(Use::kNone, std::memory_order_relaxed);
  }
}

}  // namespace cofactor::gpu::tracer
