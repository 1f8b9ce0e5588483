#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/tracer/agent/batch.hpp"
#include "gpu/tracer/agent/recent_map.hpp"
#include "gpu/tracer/cupti/library.hpp"

namespace cofactor::gpu::tracer {

// Turns CUPTI's activity buffers into operations. Thread-safe.
class RecordReader {
 public:
  std::vector<Operation> read(const Cupti& cupti, std::span<uint8_t> buffer);

 private:
  static constexpr size_t kKernelNames = 4096;

  Text intern(std::string_view name);
  uint64_t clock_offset();

  std::mutex mutex_;
  RecentMap<size_t, Text> names_{kKernelNames};
  uint64_t clock_offset_ = 0;
};

}  // namespace cofactor::gpu::tracer
