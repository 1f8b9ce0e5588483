// The time of each sampled kernel, by its lines and by the reasons for their stalls.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "proto/stalls.hpp"
#include "tools/report/weights.hpp"

namespace cofactor::tools {

struct StalledTime {
  std::int64_t all = 0;
  std::array<std::int64_t, proto::kStallMarkers.size()> by_stall{};

  void add(proto::Stall stall, std::int64_t time_ns) {
    all += time_ns;
    by_stall[static_cast<std::size_t>(stall)] += time_ns;
  }
  std::int64_t in(proto::Stall stall) const { return by_stall[static_cast<std::size_t>(stall)]; }
};

struct KernelLine {
  SymbolId symbol = 0;
  proto::StringId file = 0;
  std::uint32_t line = 0;
  StalledTime time{};         // Its own.
  std::int64_t total_ns = 0;  // With that of the functions that it calls.
  // Of those two, as fractions of the kernel's whole time.
  double uncertainty = 0;
  double total_uncertainty = 0;
};

struct KernelTime {
  SymbolId kernel = 0;
  StalledTime time{};
  std::int64_t whole_ns = 0;        // With the places inside it that the filters leave out.
  std::vector<KernelLine> lines{};  // By own time. Time in code that has no lines is in none.
};

// Heaviest first. `weights` are of GPU time.
std::vector<KernelTime> time_inside_kernels(const Subject& subject,
                                            std::span<const Weight> weights);

}  // namespace cofactor::tools
