// Keeps the program's threads out of the driver while PC sampling is switched on or off. Those
// calls hold a lock of CUPTI's and take the driver's, and a launch does the reverse.
//
// A thread counts itself in at the entry callback of a driver call, and out at its exit. The thread
// that closes the gate raises a flag, and waits for the count to fall to its own part. A thread
// that finds the flag raised after counting itself in counts itself out again, and waits in its
// callback, where it holds no lock. Both waits are bounded, since a thread inside may be waiting
// for a kernel that waits for a thread outside.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace cofactor::gpu::tracer {

class CallGate {
 public:
  // One thread at a time may hold one.
  class Closure {
   public:
    Closure(CallGate& gate, std::chrono::milliseconds patience);
    ~Closure();
    Closure(const Closure&) = delete;
    Closure& operator=(const Closure&) = delete;

    // Whether all other threads left the driver in time, and none is capturing.
    explicit operator bool() const { return is_alone_; }

   private:
    CallGate& gate_;
    bool is_alone_;
  };

  void enter();
  void leave();
  [[nodiscard]] bool has_this_thread_inside() const;

  // Waits until no thread has come in for a millisecond, or `patience` is over.
  void await_lull(std::chrono::milliseconds patience);

  // Streams that are being captured into graphs. Calls into CUPTI could break a capture, so the
  // gate does not close during one.
  std::atomic<int> open_captures = 0;

  // For when callbacks have been off, and calls may have ended unseen.
  void forget_calls();

 private:
  static constexpr int kEraShift = 32;

  // The number of threads inside, and above it the era, which forget_calls raises.
  std::atomic<uint64_t> state_ = uint64_t{1} << kEraShift;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> was_entered_ = false;
};

}  // namespace cofactor::gpu::tracer
