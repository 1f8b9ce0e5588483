// The one place where events become weights on stacks. Every report and export starts from it,
// which is why their totals agree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "proto/profile.hpp"
#include "tools/report/selection.hpp"
#include "tools/report/symbols.hpp"

namespace cofactor::tools {

// A profile, and what is selected of it.
struct Subject {
  Subject(const proto::Profile& whole, const Selection& selected);
  Subject(const Subject& wider, std::span<const Interval> ranges);

  const proto::Profile& profile;
  Selection selection;
  Metric metric;
  Filter filter;
  Symbols symbols;
};

// Nanoseconds or bytes, and the variance that comes of their having been sampled.
struct Amount {
  std::int64_t value = 0;
  double variance = 0;

  Amount& operator+=(Amount other) {
    value += other.value;
    variance += other.variance;
    return *this;
  }
};

struct Weight {
  proto::StackId stack = 0;
  SymbolId leaf = 0;  // What stands on the stack: a GPU operation, or the class allocated.
  // These three are told apart only with Detail::kOrigins.
  proto::ThreadId thread = 0;
  proto::LabelId label = 0;
  TimeKind kind = TimeKind::kVm;

  std::int64_t count = 0;  // Samples, GPU operations or objects.
  Amount amount{};
  // A kernel that was sampled inside has a weight for each place there, and one that counts its
  // launches. The variance of that one is negative, and cancels theirs.
  bool is_divided = false;
  proto::StackId inside = 0;  // Stands on the kernel.
};

enum class Detail : std::uint8_t { kStacks, kOrigins };

std::vector<Weight> weigh(const Subject& subject, Metric metric, Detail detail = Detail::kStacks);

struct IdleBlame;
// For a caller that has the blame already.
std::vector<Weight> weigh(const Subject& subject, const IdleBlame& blame,
                          Detail detail = Detail::kStacks);

// Whether a sample counts towards wall or CPU time.
inline bool counts_towards(Metric metric, const proto::Profile& profile,
                           const proto::Sample& sample) {
  // The CPU clock ticks in a wait for the GPU only while the driver spins.
  return metric != Metric::kCpu || sample.state == proto::State::kRunning ||
         profile.info.clock == proto::Clock::kCpu;
}

}  // namespace cofactor::tools
