#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "gpu/driver/driver.hpp"

namespace cofactor::gpu {

class Buffer;
class Device;
class Event;

class Stream {
 public:
  enum class Role { kDefault, kWork, kCapture };
  static constexpr int kCounters = 8192;

  Stream(Device& device, Role role, std::size_t number);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] cu::Stream handle() const { return handle_; }
  [[nodiscard]] Role role() const { return role_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] bool capturing() const { return captured_ != nullptr; }

  // Whether the queued work ended within `patience`.
  [[nodiscard]] bool wait(std::chrono::microseconds patience) const;
  void synchronize() const;
  // Holds this stream's later work back until the event has happened.
  void follow(const Event& event) const;
  void follow(Stream& other) const;

  void zero(cu::Address address, std::size_t bytes) const;
  // kCounters 32-bit zeros, which a kernel must leave zero.
  cu::Address counters();

  void refuse_in_capture(const char* doing) const;

 private:
  friend class Buffer;
  friend class Capture;

  Device& device_;
  Role role_;
  std::size_t number_;
  cu::Stream handle_ = nullptr;
  cu::Address counters_ = 0;
  std::vector<std::shared_ptr<Buffer>>* captured_ = nullptr;
};

class Event {
 public:
  // Happens when the work queued so far on `stream` ends.
  Event(const Stream& stream, bool timed);
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  [[nodiscard]] cu::Event handle() const { return handle_; }
  [[nodiscard]] bool wait(std::chrono::microseconds patience) const;
  // Waits for both events.
  [[nodiscard]] double seconds_since(const Event& start) const;

 private:
  Device& device_;
  cu::Event handle_ = nullptr;
};

}  // namespace cofactor::gpu
