#include "profiler/agent/system.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86gprintrin.h>

#include <atomic>
#include <csignal>
#include <cstdio>

namespace cofactor::profiler::agent {

void* reserve(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  madvise(memory, bytes, MADV_DONTDUMP);
  return memory;
}

void release(void* memory, size_t bytes) {
  if (memory != nullptr) munmap(memory, bytes);
}

bool read_task_file(int tid, const char* name, char* text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/self/task/%d/%s", tid, name);
  // libc's open and read are cancellation points, and the caller may hold a lock.
  const long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  const long length = syscall(SYS_read, fd, text, size - 1);
  syscall(SYS_close, fd);
  text[length > 0 ? length : 0] = '\0';
  return length > 0;
}

double next_dither() {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  static std::atomic<uint64_t> position;
  uint64_t unseeded = 0;
  position.compare_exchange_strong(unseeded, __rdtsc() * kGoldenRatio, std::memory_order_relaxed);
  return static_cast<double>(position.fetch_add(kGoldenRatio, std::memory_order_relaxed) >> 11) *
         0x1p-53;
}

SignalsBlocked::SignalsBlocked() {
  // Signals 32 and 33 are libc's: setuid waits until every thread has answered one.
  const uint64_t blocked = ~(uint64_t{3} << 31);
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &previous_, sizeof blocked);
}

SignalsBlocked::~SignalsBlocked() {
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &previous_, nullptr, sizeof previous_);
}

}  // namespace cofactor::profiler::agent
