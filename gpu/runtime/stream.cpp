#include "gpu/runtime/stream.hpp"

#include <thread>

#include "gpu/runtime/buffer.hpp"
#include "gpu/runtime/device.hpp"

namespace cofactor::gpu {
namespace {

// Spins, as the driver does, unless the caller is patient enough that a nap's delay is lost in it.
template <class Query>
bool poll_until_done(std::chrono::microseconds patience, Query query) {
  using std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kLongestSpin{5};
  constexpr std::chrono::microseconds kNap{50};
  cu::Result result = query();
  if (result == cu::kNotReady && patience.count() > 0) {
    const auto observer = wait_observer.load(std::memory_order_relaxed);
    if (observer != nullptr) observer(true);
    const auto start = steady_clock::now();
    while (result == cu::kNotReady && steady_clock::now() - start < patience) {
      if (patience > kLongestSpin) std::this_thread::sleep_for(kNap);
      result = query();
    }
    if (observer != nullptr) observer(false);
  }
  if (result == cu::kNotReady) return false;
  cu::check(result, "waiting for the GPU", ErrorKind::kKernelFault);
  return true;
}

}  // namespace

Stream::Stream(Device& device, Role role, std::size_t number)
    : device_(device), role_(role), number_(number) {
  if (role == Role::kDefault) return;
  device.activate();
  // Capturing on a blocking stream would forbid all use of the default stream meanwhile.
  const unsigned flags = role == Role::kCapture ? cu::kStreamNonBlocking : 0;
  cu::check(cu::driver().create_stream(&handle_, flags), "creating a stream");
}

void Stream::refuse_in_capture(const char* doing) const {
  if (capturing()) refuse("cannot {} while capturing a graph: captured work does not run", doing);
}

bool Stream::wait(std::chrono::microseconds patience) const {
  refuse_in_capture("wait for the GPU");
  device_.activate();
  return poll_until_done(patience, [this] { return cu::driver().query_stream(handle_); });
}

void Stream::synchronize() const {
  refuse_in_capture("wait for the GPU");
  device_.activate();
  cu::check(cu::driver().synchronize_stream(handle_), "waiting for the GPU",
            ErrorKind::kKernelFault);
}

void Stream::follow(const Event& event) const {
  refuse_in_capture("wait for an event");
  device_.activate();
  cu::check(cu::driver().stream_wait_event(handle_, event.handle(), 0), "ordering two streams");
}

void Stream::follow(Stream& other) const {
  if (&other == this || role_ == Role::kDefault || other.role_ == Role::kDefault) return;
  follow(Event(other, false));
}

void Stream::zero(cu::Address address, std::size_t bytes) const {
  if (bytes == 0) return;
  device_.activate();
  cu::check(cu::driver().set_bytes(address, 0, bytes, handle_), "clearing GPU memory");
}

cu::Address Stream::counters() {
  constexpr std::size_t kBytes = kCounters * sizeof(std::uint32_t);
  if (capturing()) {
    // Graphs may replay side by side, so each needs its own. The capture keeps the buffer.
    const cu::Address own = Buffer::allocate(*this, kBytes)->use_on(*this);
    zero(own, kBytes);
    return own;
  }
  if (counters_ == 0) {
    device_.activate();
    cu::check(cu::driver().allocate(&counters_, kBytes), "allocating GPU memory");
    zero(counters_, kBytes);
  }
  return counters_;
}

Event::Event(const Stream& stream, bool timed) : device_(stream.device()) {
  stream.refuse_in_capture("record an event");
  device_.activate();
  const cu::Driver& api = cu::driver();
  cu::check(api.create_event(&handle_, timed ? 0 : cu::kEventWithoutTiming), "creating an event");
  if (const cu::Result result = api.record_event(handle_, stream.handle()); result != 0) {
    api.destroy_event(handle_);
    cu::check(result, "recording an event");
  }
}

Event::~Event() { cu::driver().destroy_event(handle_); }

bool Event::wait(std::chrono::microseconds patience) const {
  device_.activate();
  return poll_until_done(patience, [this] { return cu::driver().query_event(handle_); });
}

double Event::seconds_since(const Event& start) const {
  if (&start.device_ != &device_) refuse("the two events are on different GPUs");
  device_.activate();
  for (const Event* event : {&start, this}) {
    cu::check(cu::driver().synchronize_event(event->handle_), "waiting for the GPU",
              ErrorKind::kKernelFault);
  }
  float milliseconds = 0;
  cu::check(cu::driver().elapsed_time(&milliseconds, start.handle_, handle_), "timing two events");
  return milliseconds / 1e3;
}

}  // namespace cofactor::gpu
