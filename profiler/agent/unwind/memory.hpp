#pragma once

#include <cstddef>
#include <cstdint>

namespace cofactor::profiler::agent {

// Reads memory through addresses that may be junk, and never faults. Async-signal-safe.
class Memory {
 public:
  // A thread's own stack and the libraries on it stay mapped while it is in the handler, so a page
  // found readable may be read directly. Another thread's may go at any time: the kernel copies it.
  enum class Owner : uint8_t { kThisThread, kOtherThread };

  explicit Memory(Owner owner) : owner_(owner) {}
  bool remote() const { return owner_ == Owner::kOtherThread; }

  // Lets reads between `sp` and `limit` go unchecked. With no limit, that is up to the top of the
  // calling thread's stack, if `sp` lies in it.
  void trust_stack(uintptr_t sp, uintptr_t limit);

  bool copy(void* to, uintptr_t from, size_t size);
  // For memory that is known to be mapped if the thread is the caller's own.
  bool copy_mapped(void* to, uintptr_t from, size_t size);

  template <typename T>
  bool read(uintptr_t address, T& value) {
    return copy(&value, address, sizeof value);
  }

  [[gnu::no_sanitize("address", "thread", "undefined")]] bool read_stack(uintptr_t address,
                                                                         uintptr_t& value) {
    if (address - trusted_start_ >= trusted_span_) return read(address, value);
    value = *reinterpret_cast<const uintptr_t*>(address);
    return true;
  }

 private:
  bool readable(uintptr_t from, size_t size);

  Owner owner_;
  uintptr_t trusted_start_ = 0;
  uintptr_t trusted_span_ = 0;  // A word may start anywhere in it.
  uintptr_t readable_pages_[2] = {1, 1};
};

}  // namespace cofactor::profiler::agent
