// Thin covers for system calls. All but the mutex and read_task_file are async-signal-safe.
#pragma once

#include <pthread.h>

#include <cstddef>
#include <cstdint>
#include <ctime>

namespace cofactor::profiler::agent {

constexpr int64_t kMicrosecond = 1'000;
constexpr int64_t kMillisecond = 1'000'000;
constexpr int64_t kSecond = 1'000'000'000;
constexpr uintptr_t kPageBytes = 4096;

// Gives -1 if there is no such clock, as when its thread has ended.
inline int64_t read_clock(clockid_t clock) {
  timespec time{};
  return clock_gettime(clock, &time) == 0 ? time.tv_sec * kSecond + time.tv_nsec : -1;
}
inline int64_t monotonic_now() { return read_clock(CLOCK_MONOTONIC); }
inline timespec to_timespec(int64_t ns) { return {ns / kSecond, ns % kSecond}; }

// The CPU clock of any thread in this process.
inline clockid_t cpu_clock_of(int tid) {
  return static_cast<clockid_t>(~static_cast<unsigned>(tid) << 3 | 6);
}

// Zeroed address space that costs memory only where it is touched; nullptr on failure.
void* reserve(size_t bytes);
void release(void* memory, size_t bytes);

// Reads the start of /proc/self/task/TID/NAME into `text` and ends it with a NUL.
bool read_task_file(int tid, const char* name, char* text, size_t size);

// A number in [0, 1) that is spread evenly over successive calls.
double next_dither();

// Blocks the program's signals for its lifetime, so that a thread started meanwhile takes none.
// It bypasses libc, whose mask functions an injected library wraps.
class SignalsBlocked {
 public:
  SignalsBlocked();
  ~SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  uint64_t previous_ = 0;
};

// std::mutex would need libstdc++.
class Mutex {
 public:
  void lock() {
    ++held_here_;
    pthread_mutex_lock(&mutex_);
  }
  void unlock() {
    pthread_mutex_unlock(&mutex_);
    --held_here_;
  }
  // Whether the caller holds or awaits any, as it may in one of the program's signal handlers.
  static bool any_held_here() { return held_here_ != 0; }
  void reset_after_fork() { pthread_mutex_init(&mutex_, nullptr); }

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local int held_here_ = 0;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class Locked {
 public:
  explicit Locked(Mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
  ~Locked() { mutex_.unlock(); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  Mutex& mutex_;
};

}  // namespace cofactor::profiler::agent
