#include "gpu/tracer/cupti/sampled_context.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>

#include "gpu/tracer/cupti/copies.hpp"
#include "gpu/tracer/cupti/interception.hpp"

namespace cofactor::gpu::tracer {
namespace {

// 12.8 and its first update have one version number, so the earlier is refused only when it is
// tried.
constexpr const char* kTooOld =
    " cannot do that while it traces; set COFACTOR_CUPTI to 12.8 Update 1 or later";

}  // namespace

SamplingApi::SamplingApi(const Cupti& copy) : cupti(copy) {
  if (cupti.version < cupti::kRelease12_8) {
    throw CuptiUnusable(cupti.release() + kTooOld);
  }
  const auto find = [&](const char* name) {
    void* function = dlsym(cupti.library, name);
    if (function == nullptr) throw CuptiUnusable(cupti.release() + " has no function " + name);
    return without_stand_in(function);
  };
#define COFACTOR_BIND(member, symbol, Request) \
  member = reinterpret_cast<decltype(member)>(find(#symbol));
  COFACTOR_CUPTI_SAMPLING_FUNCTIONS(COFACTOR_BIND)
#undef COFACTOR_BIND
  open_counter_library_of(cupti.library);
}

void SamplingApi::check(cupti::Result result, const char* action) const {
  const std::string how_to_allow =
      "run as root or with CAP_SYS_ADMIN, or load the nvidia module with "
      "NVreg_RestrictProfilingToAdminUsers=0";
  const std::string who_holds =
      "they serve one context at a time, so stop its --inside-kernels or Nsight Compute, or run "
      "`dcgmi profile --pause`";
  switch (result) {
    case cupti::kNoPrivileges:
      throw CuptiUnusable("this user may not read the GPU's counters; " + how_to_allow);
    case cupti::kNoPrivilegesInVirtualMachine:
      throw CuptiUnusable(
          "this virtual machine may not read the GPU's counters; its host must set the vGPU's "
          "enable_profiling=1");
    case cupti::kHardwareBusy:
      throw CuptiUnusable("another process holds the GPU's counters; " + who_holds);
    case cupti::kUnknownError:
      throw CuptiUnusable("CUPTI did not get the GPU's counters. If another process holds them, " +
                          who_holds + ". Otherwise " + how_to_allow);
    case cupti::kNotCompatible:
      throw CuptiUnusable(cupti.release() + kTooOld);
    default:
      cupti.check(result, action);
  }
}

CountMeaning meaning_of_count(std::string_view name) {
  using enum proto::Stall;
  static constexpr auto kStalls = std::to_array<std::pair<std::string_view, proto::Stall>>({
      {"long_scoreboard", kMemory},
      {"lg_throttle", kMemory},
      {"tex_throttle", kMemory},
      {"imc_miss", kMemory},
      {"drain", kMemory},
      {"barrier", kBarrier},
      {"membar", kBarrier},
      {"wait", kArithmetic},
      {"math_pipe_throttle", kArithmetic},
      {"dispatch_stall", kArithmetic},
      {"gmma", kArithmetic},
      {"warpgroup_arrive", kArithmetic},
      {"short_scoreboard", kSharedUnits},
      {"mio_throttle", kSharedUnits},
      {"no_instructions", kInstructions},
      {"branch_resolving", kInstructions},
  });
  constexpr std::string_view kStatePrefix = "smsp__pcsamp_warps_issue_stalled_";
  constexpr std::string_view kTwinSuffix = "_not_issued";
  if (!name.starts_with(kStatePrefix)) return {};
  name.remove_prefix(kStatePrefix.size());
  if (name == "selected") return {.samples = 1};
  if (!name.ends_with(kTwinSuffix)) return {.passed_over = 1};
  name.remove_suffix(kTwinSuffix.size());
  if (name == "selected") return {};
  const auto* known = std::ranges::find(kStalls, name, &decltype(kStalls)::value_type::first);
  return {
      .samples = 1, .passed_over = -1, .stall = known != kStalls.end() ? known->second : kOther};
}

void SampledContext::Buffer::allocate(size_t capacity, size_t reasons) {
  instructions.resize(capacity);
  counts.resize(capacity * reasons);
  for (size_t i = 0; i < capacity; ++i) instructions[i].counts = &counts[i * reasons];
  head = {.capacity = capacity, .instructions = instructions.data()};
}

void SampledContext::start(bool small_buffer) {
  if (claim_.emplace().is_held_by_another()) api_.check(cupti::kHardwareBusy, "");
  check_counters();
  cupti::ContextRequest request{.context = context_};
  api_.check(api_.enable(&request), "start PC sampling");
  is_on_ = true;
  try {
    configure(small_buffer);
  } catch (const CuptiUnusable&) {
    is_on_ = api_.disable(&request) != cupti::kSuccess;
    throw;
  }
}

// CUPTI takes the counters only at the next launch. If that fails, all its callbacks and records
// end for good. So does closing the counters again, in 12.8.
void SampledContext::check_counters() const {
  constexpr const char* kAction = "reach the GPU's counters";
  cupti::PlainRequest plain;
  api_.check(api_.open_counters(&plain), kAction);
  cupti::CountersRequest request{.context = context_};
  api_.check(api_.list_counters(&request), kAction);
  std::vector<uint8_t> image(request.image_size);
  request.image = image.data();
  api_.check(api_.list_counters(&request), kAction);
}

void SampledContext::configure(bool small_buffer) {
  // Each multiprocessor takes a sample every 2^18 cycles: about a million a second on an H100,
  // which CUPTI decodes with part of a core. A shorter period costs more, and is no truer.
  constexpr uint64_t kPeriodExponent = 18;
  // CUPTI's own 512 MB take a third of a second to set up.
  constexpr uint64_t kSmallBufferBytes = 32 << 20;
  constexpr size_t kInstructionsInRead = 2048;
  constexpr size_t kInstructionsAtEnd = 32'768;

  size_t count = 0;
  cupti::ReasonCountRequest counting{.context = context_, .count = &count};
  api_.check(api_.count_reasons(&counting), "list the reasons for stalls");
  if (count == 0)
    throw CuptiUnusable("libnvperf_host.so must lie beside libcupti, and be of its release");
  std::vector<uint32_t> reasons(count);
  std::vector<std::array<char, cupti::kMaxReasonName + 1>> texts(count);
  std::vector<char*> names(count);
  std::ranges::transform(texts, names.begin(), [](auto& text) { return text.data(); });
  cupti::ReasonsRequest listing{
      .context = context_, .count = count, .reasons = reasons.data(), .names = names.data()};
  api_.check(api_.list_reasons(&listing), "list the reasons for stalls");
  for (size_t i = 0; i < count; ++i) meanings_[reasons[i]] = meaning_of_count(names[i]);

  read_samples_.allocate(kInstructionsInRead, count);
  last_samples_.allocate(kInstructionsAtEnd, count);
  std::vector<cupti::Setting> settings{
      {cupti::kPeriodExponent, 0, {kPeriodExponent}},
      {cupti::kReasons, 0, {count, reinterpret_cast<uintptr_t>(reasons.data())}},
      {cupti::kCollectionMode, 0, {cupti::kContinuousMode}},
      {cupti::kSampleBuffer, 0, {reinterpret_cast<uintptr_t>(&last_samples_.head)}},
      {cupti::kWorkerSleepMs, 0, {kDecodingPeriod.count()}}};
  if (small_buffer) settings.push_back({cupti::kHardwareBufferBytes, 0, {kSmallBufferBytes}});
  cupti::SettingsRequest request{
      .context = context_, .count = settings.size(), .settings = settings.data()};
  api_.check(api_.configure(&request), "set up PC sampling");
}

cupti::Result SampledContext::read(const Sink& sink) {
  // Samples keep coming, so the rest waits for the next call.
  constexpr int kMostReads = 256;
  cupti::SamplesRequest request{.context = context_, .buffer = &read_samples_.head};
  for (int reads = 0; reads < kMostReads; ++reads) {
    if (const cupti::Result result = api_.read(&request); result != cupti::kSuccess) return result;
    const bool has_more =
        read_samples_.head.count != 0 && (read_samples_.head.remaining != 0 ||
                                          read_samples_.head.count == read_samples_.head.capacity);
    give(read_samples_, sink);
    if (!has_more) break;
  }
  return cupti::kSuccess;
}

void SampledContext::stop(const Sink& sink) {
  read(sink);
  cupti::ContextRequest request{.context = context_};
  if (api_.disable(&request) == cupti::kSuccess) finish(sink);
}

void SampledContext::finish(const Sink& sink) {
  is_on_ = false;
  give(last_samples_, sink);
}

void SampledContext::give(Buffer& buffer, const Sink& sink) {
  taken_ += std::exchange(buffer.head.taken, 0);
  dropped_ += std::exchange(buffer.head.dropped, 0);
  const size_t count = std::min(std::exchange(buffer.head.count, 0), buffer.instructions.size());
  for (cupti::SampledInstruction& instruction : std::span(buffer.instructions).first(count)) {
    instruction.count = std::min(instruction.count, meanings_.size());
    if (instruction.function != nullptr) sink(instruction, *this);
  }
}

CountMeaning SampledContext::meaning_of(uint32_t reason) const {
  const auto found = meanings_.find(reason);
  return found != meanings_.end() ? found->second : CountMeaning{};
}

}  // namespace cofactor::gpu::tracer
