#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "gpu/tracer/agent/batch.hpp"
#include "gpu/tracer/agent/recent_map.hpp"
#include "profiler/collector/recording.hpp"

namespace cofactor::gpu::tracer {

// Adds the tracer's batches to recordings. Use it under the collector's lock.
class BatchImporter {
 public:
  // Takes the operations that were issued while `recording` was running.
  void import(const Batch& batch, profiler::Recording& recording, profiler::Process& process);

 private:
  static constexpr size_t kDemangledNames = 2048;

  class Import;
  RecentMap<std::string, std::string> demangled_{kDemangledNames};
  std::map<int, uint64_t> in_flight_;  // By process.
};

}  // namespace cofactor::gpu::tracer
