#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cofactor::tools {

enum class Metric : std::uint8_t {
  kWall,        // Running and waiting.
  kCpu,         // Running.
  kGpu,         // Kernels, copies and memsets, on the stacks that launched them.
  kGpuIdle,     // The GPU's idle gaps, on the stacks sampled during them.
  kAllocation,  // Bytes.
};

// Which of a profile's events a report or an export covers, and how it weighs them.
struct Selection {
  std::optional<Metric> metric{};      // By default, that of the profile's clock.
  std::vector<std::string> threads{};  // Names or ids; an event needs one of them.
  std::vector<std::string> labels{};   // An event needs all of them.
  std::optional<std::int64_t> from_ns{};
  std::optional<std::int64_t> to_ns{};
  bool all_frames = false;  // Shows folded frames too.
};

}  // namespace cofactor::tools
