#include "gpu/tracer/agent/buffer_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace cofactor::gpu::tracer {

uint8_t* BufferPool::lend() {
  const std::lock_guard lock(mutex_);
  if (lent_.size() == kMaxLent) return nullptr;
  void* buffer = nullptr;
  if (idle_.empty()) {
    buffer =
        mmap(nullptr, kBufferBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED) return nullptr;
  } else {
    buffer = idle_.back();
    idle_.pop_back();
  }
  lent_[static_cast<uint8_t*>(buffer)] = loans_++;
  return static_cast<uint8_t*>(buffer);
}

void BufferPool::take_back(uint8_t* buffer, size_t used_bytes) {
  // CUPTI may have begun a record past those it reports.
  constexpr size_t kSlack = 4096;
  std::memset(buffer, 0, std::min(used_bytes + kSlack, kBufferBytes));
  const std::lock_guard lock(mutex_);
  lent_.erase(buffer);
  if (idle_.size() < kMaxIdle) {
    idle_.push_back(buffer);
  } else {
    munmap(buffer, kBufferBytes);
  }
}

uint64_t BufferPool::loans() {
  const std::lock_guard lock(mutex_);
  return loans_;
}

bool BufferPool::all_back(uint64_t loans) {
  const std::lock_guard lock(mutex_);
  return std::ranges::none_of(lent_, [=](const auto& loan) { return loan.second < loans; });
}

void BufferPool::free_idle() {
  const std::lock_guard lock(mutex_);
  for (uint8_t* buffer : idle_) munmap(buffer, kBufferBytes);
  idle_.clear();
}

}  // namespace cofactor::gpu::tracer
