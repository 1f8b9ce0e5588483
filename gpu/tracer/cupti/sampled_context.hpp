// CUPTI's PC sampling of one CUDA context, in continuous mode, which leaves kernels concurrent and
// changes no setting of the GPU.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "gpu/tracer/cupti/counter_claim.hpp"
#include "gpu/tracer/cupti/library.hpp"
#include "gpu/tracer/cupti/sampling_abi.hpp"
#include "proto/stalls.hpp"

namespace cofactor::gpu::tracer {

// How often CUPTI's threads decode. Each round gives one record for each instruction seen, and
// launches wait while records are read, so fewer rounds cost the program less.
constexpr std::chrono::milliseconds kDecodingPeriod(100);

struct SamplingApi : cupti::SamplingFunctions {
  // Throws CuptiUnusable if this release cannot sample beside tracing.
  explicit SamplingApi(const Cupti& copy);

  // Throws CuptiUnusable unless `result` is success, and says what to do about it.
  void check(cupti::Result result, const char* action) const;

  Cupti cupti;
};

// What one of CUPTI's counts says about the scheduler's cycle in which it was taken.
//
// A sample looks at one warp of one scheduler. CUPTI counts it under the warp's state, and under
// that state's twin too if the scheduler issued nothing in that cycle. Only then does the state
// explain the cycle. A warp that waits while another runs is passed over: it costs no time.
struct CountMeaning {
  int samples = 0;      // What each count adds to the samples of `stall`,
  int passed_over = 0;  // and to those that were passed over.
  proto::Stall stall = proto::Stall::kNone;
};

CountMeaning meaning_of_count(std::string_view name);

class SampledContext {
 public:
  using Sink = std::function<void(const cupti::SampledInstruction&, const SampledContext&)>;

  SampledContext(const SamplingApi& api, void* context) : api_(api), context_(context) {}
  SampledContext(const SampledContext&) = delete;
  SampledContext& operator=(const SampledContext&) = delete;

  // The context must be current, and no other thread in the driver. Throws CuptiUnusable.
  void start(bool small_buffer);
  // Gives what CUPTI has decoded so far. It asks nothing of the GPU, so it is safe beside launches
  // and captures.
  cupti::Result read(const Sink& sink);
  // Waits for the context's work, and gives the rest. No other thread may be in the driver.
  void stop(const Sink& sink);
  // Gives what CUPTI left behind when the context was destroyed.
  void finish(const Sink& sink);

  // Lets other processes try for the counters, though sampling may still be on.
  void release_claim() { claim_.reset(); }

  // While it is on, CUPTI may write to this object at any time.
  [[nodiscard]] bool is_on() const { return is_on_; }
  // Whether over 1% of its samples found no room.
  [[nodiscard]] bool lost_many() const { return dropped_ > taken_ / 100; }

  [[nodiscard]] CountMeaning meaning_of(uint32_t reason) const;

 private:
  struct Buffer {
    void allocate(size_t instructions, size_t reasons);

    cupti::SampleBuffer head;
    std::vector<cupti::SampledInstruction> instructions;
    std::vector<cupti::ReasonCount> counts;
  };

  void check_counters() const;
  void configure(bool small_buffer);
  void give(Buffer& buffer, const Sink& sink);

  const SamplingApi api_;
  void* context_;
  std::optional<CounterClaim> claim_;
  bool is_on_ = false;
  uint64_t taken_ = 0;
  uint64_t dropped_ = 0;
  std::map<uint32_t, CountMeaning> meanings_;
  Buffer read_samples_;
  Buffer last_samples_;  // CUPTI fills it when a module is replaced, and when sampling ends.
};

}  // namespace cofactor::gpu::tracer
