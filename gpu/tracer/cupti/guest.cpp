#include "gpu/tracer/cupti/guest.hpp"

#include <pthread.h>

#include "gpu/tracer/agent/clock.hpp"
#include "gpu/tracer/cupti/copies.hpp"

namespace cofactor::gpu::tracer {
namespace {

thread_local bool holds_turn = false;

enum class CallbackKind : uint8_t { kNone, kOfCudaCall, kOther };
thread_local CallbackKind guests_callback = CallbackKind::kNone;

template <typename Function, typename... Arguments>
void call_guest(CallbackKind kind, Function callback, Arguments... arguments) {
  const CallbackKind outer = std::exchange(guests_callback, kind);
  callback(arguments...);
  guests_callback = outer;
}

bool ends_recording(GuestEffect effect) {
  using enum GuestEffect;
  return effect == kDisable || effect == kDisableInContext || effect == kFlush;
}

}  // namespace

Guest::Turn::Turn() {
  instance().turn_.lock();
  holds_turn = true;
}

Guest::Turn::~Turn() {
  holds_turn = false;
  instance().turn_.unlock();
}

// Never destroyed: programs call CUPTI from their own static destructors.
Guest& Guest::instance() {
  static Guest* const kGuest = [] {
    pthread_atfork(nullptr, nullptr, [] { instance().forked_ = instance().borrower_ != nullptr; });
    return new Guest;
  }();
  return *kGuest;
}

bool Guest::borrower_holds_cupti() const {
  const Borrower* borrower = borrower_;
  return borrower != nullptr && borrower->holds_cupti();
}

cupti::Result Guest::pass_on(GuestCall call) {
  if (holds_turn || forked_) return call.make();
  // The guest then records nothing and has no buffer out, so the call could only harm our records.
  const auto is_needless = [&] { return ends_recording(call.effect) && borrower_holds_cupti(); };
  if (is_needless()) return cupti::kSuccess;
  void* library = library_holding(reinterpret_cast<void*>(call.function));
  bool interrupts = false;
  {
    const Turn turn;
    if (is_needless()) return cupti::kSuccess;
    library_ = library;
    interrupts = borrower_holds_cupti();
    if (interrupts) borrower_.load()->give_way(guests_callback != CallbackKind::kOther);
    ++calls_under_way_;
    stand_in_for_callbacks(call);
  }
  const cupti::Result result = call.make();

  const Turn turn;
  --calls_under_way_;
  latest_call_ns_ = now_ns();
  if (result == cupti::kSuccess) note_success(call);
  // PyTorch changes a setting just after a session's last flush. Other calls may be the first of
  // many, so the tracer's own thread waits for a lull after them.
  const bool may_be_last =
      ends_recording(call.effect) || (interrupts && call.effect == GuestEffect::kSetUp);
  Borrower* borrower = borrower_;
  if (borrower != nullptr && may_be_last && guests_callback == CallbackKind::kNone) {
    borrower->take_back_if_free();
  }
  return result;
}

void Guest::stand_in_for_callbacks(GuestCall& call) {
  auto& arguments = call.arguments;
  if (call.effect == GuestEffect::kSubscribe) {
    // Never freed, since a callback may be under way on another thread at any later time.
    const auto* subscription = new Subscription{reinterpret_cast<cupti::Callback>(arguments[1]),
                                                reinterpret_cast<void*>(arguments[2])};
    arguments[1] = reinterpret_cast<uintptr_t>(&on_event);
    arguments[2] = reinterpret_cast<uintptr_t>(subscription);
  } else if (call.effect == GuestEffect::kRegisterBuffers && arguments[0] != 0 &&
             arguments[1] != 0) {
    buffer_wanted_ = reinterpret_cast<cupti::BufferWanted>(arguments[0]);
    buffer_filled_ = reinterpret_cast<cupti::BufferFilled>(arguments[1]);
    arguments[0] = reinterpret_cast<uintptr_t>(&on_buffer_wanted);
    arguments[1] = reinterpret_cast<uintptr_t>(&on_buffer_filled);
  }
}

void Guest::note_success(const GuestCall& call) {
  const uintptr_t first = call.arguments[0];
  const uintptr_t second = call.arguments[1];
  switch (call.effect) {
    case GuestEffect::kSubscribe:
      subscriber_ = *reinterpret_cast<cupti::Subscriber*>(first);
      break;
    case GuestEffect::kSubscribeAlone:
      subscribed_alone_ = true;
      break;
    case GuestEffect::kFinalize:
      activities_.clear();
      buffers_out_ = counting_sessions_ = 0;
      [[fallthrough]];
    case GuestEffect::kUnsubscribe:
      subscriber_ = nullptr;
      subscribed_alone_ = false;
      break;
    case GuestEffect::kEnable:
      activities_.emplace(first, 0);
      break;
    case GuestEffect::kDisable:
      std::erase_if(activities_, [=](auto on) { return on.first == static_cast<uint32_t>(first); });
      break;
    case GuestEffect::kEnableInContext:
      activities_.emplace(second, first);
      break;
    case GuestEffect::kDisableInContext:
      activities_.erase({second, first});
      break;
    case GuestEffect::kBeginCounting:
      ++counting_sessions_;
      break;
    case GuestEffect::kEndCounting:
      --counting_sessions_;
      break;
    default:
      break;
  }
}

bool Guest::is_recording() const {
  return calls_under_way_ > 0 || subscribed_alone_ || !activities_.empty() || buffers_out_ > 0 ||
         counting_sessions_ > 0;
}

void Guest::restore_buffer_callbacks(const Cupti& cupti) const {
  if (buffer_wanted_ != nullptr) cupti.register_buffers(on_buffer_wanted, on_buffer_filled);
}

void Guest::on_event(void* subscription, cupti::Domain domain, cupti::CallbackId id,
                     const void* event) {
  Borrower* borrower = instance().borrower_;
  if (borrower != nullptr && borrower->claim_event(domain, id, event)) return;
  if (subscription == nullptr) return;  // The guest has just left, and this is the tracer's data.
  const auto& [callback, data] = *static_cast<const Subscription*>(subscription);
  if (callback == nullptr) return;
  const bool is_of_call = domain == cupti::kDriverCalls || domain == cupti::kRuntimeCalls;
  call_guest(is_of_call ? CallbackKind::kOfCudaCall : CallbackKind::kOther, callback, data, domain,
             id, event);
}

void Guest::on_buffer_wanted(uint8_t** buffer, size_t* size, size_t* max_records) {
  call_guest(CallbackKind::kOther, instance().buffer_wanted_.load(), buffer, size, max_records);
  if (*buffer != nullptr && *size != 0) ++instance().buffers_out_;
}

void Guest::on_buffer_filled(void* context, uint32_t stream, uint8_t* buffer, size_t size,
                             size_t used) {
  Borrower* borrower = instance().borrower_;
  if (borrower != nullptr && borrower->claim_buffer(buffer, used)) return;
  call_guest(CallbackKind::kOther, instance().buffer_filled_.load(), context, stream, buffer, size,
             used);
  if (buffer != nullptr) --instance().buffers_out_;
}

}  // namespace cofactor::gpu::tracer
