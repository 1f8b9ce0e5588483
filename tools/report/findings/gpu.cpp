// Why a GPU is not kept busy. If the program has steps, each cost is given for one step of one GPU.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "tools/report/findings/inquiry.hpp"
#include "tools/report/kernel_lines.hpp"
#include "tools/report/own_code.hpp"
#include "tools/report/ranks.hpp"
#include "tools/report/sections.hpp"

namespace cofactor::tools {
namespace {

constexpr std::size_t kMaxOfOneKind = 3;

class GpuInquiry {
 public:
  explicit GpuInquiry(Inquiry& inquiry)
      : inquiry_(inquiry),
        state_(inquiry.state),
        profile_(inquiry.profile),
        watched_ns_(state_.busy_ns + state_.idle_ns),
        steps_(static_cast<std::int64_t>(state_.selected_steps.size())),
        launches_(inquiry.subject.symbols.size()) {
    for_each_record(
        [&](const proto::GpuRecord& record, Interval) { ++launches_[owner(record.stack)]; });
  }

  void find_small_launches() {
    // Launching costs the host about this much, so a run of shorter kernels cannot fill a GPU.
    constexpr std::int64_t kSmallNs = 10'000;
    constexpr std::int64_t kLeastInAll = 200;
    constexpr std::int64_t kLeastInStep = 20;
    Places places = state_.no_costs();
    std::vector<std::int64_t> count(launches_.size());
    std::vector<std::int64_t> kernel_ns(count.size());
    std::vector<std::int64_t> last_end(profile_.gpu_streams.size());
    for_each_record([&](const proto::GpuRecord& record, Interval part) {
      // A longer gap than this before a kernel is some other work's doing.
      constexpr std::int64_t kLongestLaunchNs = 50'000;
      const std::int64_t gap =
          record.start_ns - std::exchange(last_end[record.stream], record.end_ns);
      if (record.graph != 0 || interval_of(record).length() >= kSmallNs) return;
      places.add(record.stack, part.length() + std::clamp<std::int64_t>(gap, 0, kLongestLaunchNs));
      ++count[owner(record.stack)];
      kernel_ns[owner(record.stack)] += part.length();
    });
    for (const Place& place : places.by_function()) {
      const std::int64_t small = count[place.symbol];
      if (small < std::max(kLeastInAll, kLeastInStep * steps_ * state_.gpus) ||
          share(small, launches_[place.symbol]) < 75 || share(place.cost, watched_ns_) < 1) {
        continue;
      }
      if (launch_bound_.size() == kMaxOfOneKind) break;
      launch_bound_.insert(place.symbol);
      add("small-launches", place, place.cost, Metric::kGpu,
          fmt::format("{} makes {} launches{} that run for {} each, too little to fill the GPU. "
                      "With the gaps between them they take {}.",
                      inquiry_.name(place.symbol), format_count(per_step(small)), a_step(),
                      format_time(kernel_ns[place.symbol] / small), cost_text(place.cost)),
          "Do the work in fewer, larger operations: one over all the data, a fused kernel, or a "
          "CUDA graph.");
    }
  }

  void find_starvation() {
    std::size_t found = 0;
    for (const Place& place : state_.idle_causes()) {
      if (!inquiry_.matters(place.cost, watched_ns_, 5) || found == kMaxOfOneKind) break;
      if (place.symbol == Symbols::kNoStack || launch_bound_.contains(place.symbol)) continue;
      ++found;
      add("gpu-starved", place, place.cost, Metric::kGpuIdle,
          fmt::format("The GPU sits idle for {} while the host runs {}.", cost_text(place.cost),
                      inquiry_.name(place.symbol)),
          launches_[place.symbol] == 0
              ? "Do that work ahead of time, or in another thread or process while the GPU runs."
              : "The host prepares this work more slowly than the GPU does it: give each launch "
                "more to do, or replay the launches as a CUDA graph.");
    }
  }

  // After a wait the GPU's queue is empty. Only as much idling as there was waiting could have been
  // spared by running ahead.
  void find_waits() {
    constexpr std::size_t kLeastWaits = 10;
    Places places = state_.no_costs();
    std::map<SymbolId, std::set<std::size_t>> occasions;  // Steps, or else samples.
    for (std::size_t i = 0; i < profile_.samples.size(); ++i) {
      const proto::Sample& sample = profile_.samples[i];
      if (sample.state != proto::State::kWaitingForGpu) continue;
      const auto part = inquiry_.subject.filter.part_of(sample);
      if (!part) continue;
      places.add(sample.stack, part->length());
      occasions[owner(sample.stack)].insert(steps_ > 0 ? step_at(part->end_ns) : gap_after(*part));
    }
    for (const Place& place : places.by_function()) {
      const std::size_t count = occasions[place.symbol].size();
      const std::int64_t cost = std::min(place.cost, state_.idle_ns);
      const std::size_t least = steps_ > 0 ? state_.selected_steps.size() / 2 : kLeastWaits;
      if (count < least || !inquiry_.matters(cost, watched_ns_, 5)) continue;
      add("gpu-wait", place, cost, Metric::kWall,
          fmt::format("{} waits for the GPU {}, for {}{}, so the host cannot queue work ahead. "
                      "That leaves the GPU idle for up to {}.",
                      inquiry_.name(place.symbol), steps_ > 0 ? "in every step" : "again and again",
                      format_time(per_step(place.cost)), steps_ > 0 ? "" : " in all",
                      cost_text(cost)),
          "Read results less often, or a step late; keep running totals on the GPU.");
      return;
    }
  }

  void find_pageable_copies() {
    // The latency of a tiny copy is that of a wait, which pinning would not cure.
    constexpr std::uint64_t kLeastBytes = 4096;
    Places places = state_.no_costs();
    std::vector<double> bytes(launches_.size());
    for_each_record([&](const proto::GpuRecord& record, Interval part) {
      const proto::GpuOperation& copy = profile_.gpu_operations[record.operation];
      if (!copy.pageable || copy.bytes < kLeastBytes) return;
      places.add(record.stack, part.length());
      bytes[owner(record.stack)] += static_cast<double>(copy.bytes);
    });
    if (places.total() == 0) return;
    const Place place = places.by_function()[0];
    if (share(place.cost, watched_ns_) < 2 || place.cost < 1'000'000) return;
    const auto copied = static_cast<std::int64_t>(std::min(bytes[place.symbol], 1e18));
    add("pageable-copies", place, place.cost, Metric::kGpu,
        fmt::format(
            "{} copies {}{} from or to pageable memory, which blocks the host and takes {}.",
            inquiry_.name(place.symbol), format_bytes(per_step(copied)), a_step(),
            cost_text(place.cost)),
        "Pin the host's buffer and copy asynchronously: pin_memory() and non_blocking=True in "
        "PyTorch, cudaMallocHost in C.");
  }

  // A program may have phases besides its steps, so a heavy kernel counts wherever it runs.
  void find_memory_bound_kernels() {
    const Subject& whole = state_.whole();
    if (whole.filter.interiors().empty()) return;
    find_memory_bound_kernels(state_.subject(), state_.devices);
    if (state_.is_narrowed()) find_memory_bound_kernels(whole, device_use(profile_, whole.filter));
  }

  void find_straggling_rank() {
    const std::optional<Straggler> straggler = find_straggler(inquiry_.subject);
    if (!straggler) return;
    const Place place = longest_lag_of(straggler->process);
    std::string sentence = fmt::format(
        "The other ranks wait {:.0f}% of their time for {}, {} each in all", straggler->percent,
        straggler_name(profile_, straggler->process), format_time(straggler->cost_ns));
    if (place.cost > 0) {
      sentence += fmt::format("; it spends {} longer than they do in {}", format_time(place.cost),
                              inquiry_.name(place.symbol));
    }
    Finding& finding = inquiry_.add("straggler", place, straggler->cost_ns, 0, sentence + ".",
                                    "Give the ranks equal work, and move what only one does, such "
                                    "as logging, out of the step. If "
                                    "their work is equal, check that rank's machine.");
    finding.percent = straggler->percent;
    finding.evidence.process = straggler->process;
  }

 private:
  void find_memory_bound_kernels(const Subject& subject, const std::vector<DeviceUse>& devices) {
    const bool goes_beyond_steps = &subject != &state_.subject();
    std::int64_t busy_ns = 0;
    std::int64_t watched_ns = 0;
    for (const DeviceUse& use : devices) {
      busy_ns += use.busy_ns;
      watched_ns += use.busy_ns + use.idle_ns;
    }
    const std::vector<Weight> weights = weigh(subject, Metric::kGpu);
    for (const KernelTime& kernel : time_inside_kernels(subject, weights)) {
      const std::int64_t time_ns = kernel.whole_ns;
      const std::int64_t cost = kernel.time.in(proto::Stall::kMemory);
      if (share(time_ns, busy_ns) < 10 || memory_bound_.size() == kMaxOfOneKind) continue;
      if (share(cost, time_ns) <= 50 || share(cost, watched_ns) < 1 || cost < 1'000'000) continue;
      if (!memory_bound_.insert(kernel.kernel).second) continue;
      const std::string in_all =
          fmt::format("{} in all, outside the steps too ({:.0f}% of the GPU's time)",
                      format_time(cost), share(cost, watched_ns));
      Finding& finding =
          add("memory-bound", place_of_memory_stalls(kernel, weights), cost, Metric::kGpu,
              fmt::format("The kernel {} spends {:.0f}% of its time waiting for memory: {}.",
                          inquiry_.name(kernel.kernel), share(cost, time_ns),
                          goes_beyond_steps ? in_all : cost_text(cost)),
              "Move fewer bytes: fuse it with the kernels beside it, or use a narrower type. Let "
              "neighbouring threads read neighbouring addresses.");
      finding.percent = share(cost, watched_ns);
      if (goes_beyond_steps) finding.evidence.steady = false;
    }
  }

  // The user's own line in the kernel that waits longest, or else the line that launches it most.
  Place place_of_memory_stalls(const KernelTime& kernel, std::span<const Weight> weights) const {
    const std::vector<char> is_own = own_functions(profile_);
    Places inside = state_.no_costs();
    Places launching = state_.no_costs();
    for (const Weight& weight : weights) {
      if (weight.leaf != kernel.kernel ||
          stall_of(profile_, weight.inside) != proto::Stall::kMemory)
        continue;
      launching.add(weight.stack, weight.amount.value);
      if (is_own[profile_.frames[state_.own_frames[weight.inside]].function] != 0)
        inside.add(weight.inside, weight.amount.value);
    }
    return (inside.total() * 2 > launching.total() ? inside : launching).by_function().front();
  }

  // The function in which a rank runs longest beyond the mean of the others.
  Place longest_lag_of(proto::ProcessId rank) const {
    std::vector<char> is_rank(profile_.processes.size());
    for (const proto::GpuStream& stream : profile_.gpu_streams) is_rank[stream.process] = 1;
    is_rank[0] = 0;
    const auto others = std::max<std::int64_t>(std::ranges::count(is_rank, 1) - 1, 1);
    Places places = state_.no_costs();
    for (const proto::Sample& sample : profile_.samples) {
      const proto::ProcessId process = profile_.threads[sample.thread].process;
      if (is_rank[process] == 0 || sample.state != proto::State::kRunning) continue;
      const std::int64_t part =
          inquiry_.subject.filter.part_of(sample).value_or(Interval{}).length();
      places.add(sample.stack, process == rank ? part : -part / others);
    }
    const std::vector<Place> lags = places.by_function();
    return !lags.empty() && inquiry_.matters(lags[0].cost, 0, 0) ? lags[0] : Place{};
  }

  template <typename Visit>
  void for_each_record(Visit visit) const {
    for (const proto::GpuRecord& record : profile_.gpu_records) {
      if (const auto part = inquiry_.subject.filter.part_of(record)) visit(record, *part);
    }
  }

  SymbolId owner(proto::StackId stack) const {
    return symbol_of_frame(inquiry_.subject, state_.own_frames[stack]);
  }

  static std::size_t count_ended_by(const std::vector<Interval>& ordered, std::int64_t time) {
    return std::ranges::upper_bound(ordered, time, {}, &Interval::end_ns) - ordered.begin();
  }
  std::size_t step_at(std::int64_t time) const {
    return count_ended_by(state_.selected_steps, time);
  }
  // The samples of one wait are all followed by the same gap.
  std::size_t gap_after(Interval wait) const {
    return count_ended_by(state_.devices.front().gaps, wait.end_ns);
  }

  std::int64_t per_step(std::int64_t amount) const {
    return steps_ > 0 ? amount / steps_ / state_.gpus : amount;
  }
  std::string_view a_step() const { return steps_ > 0 ? " a step" : ""; }
  std::string cost_text(std::int64_t cost_ns) const {
    return fmt::format("{}{} ({:.0f}% of the GPU's time)", format_time(per_step(cost_ns)), a_step(),
                       share(cost_ns, watched_ns_));
  }

  Finding& add(std::string_view kind, const Place& place, std::int64_t cost_ns, Metric metric,
               std::string sentence, std::string advice) {
    Finding& finding = inquiry_.add(kind, place, cost_ns / state_.gpus, watched_ns_ / state_.gpus,
                                    std::move(sentence), std::move(advice));
    finding.evidence.metric = metric;
    return finding;
  }

  Inquiry& inquiry_;
  const SteadyState& state_;
  const proto::Profile& profile_;
  std::int64_t watched_ns_;
  std::int64_t steps_;
  std::vector<std::int64_t> launches_;  // By the symbol of the user's function.
  std::set<SymbolId> launch_bound_;     // Those found to launch too little at a time.
  std::set<SymbolId> memory_bound_;     // Kernels.
};

}  // namespace

void find_on_gpu(Inquiry& inquiry) {
  if (inquiry.state.devices.empty()) return;
  GpuInquiry gpu(inquiry);
  gpu.find_small_launches();
  gpu.find_starvation();
  gpu.find_waits();
  gpu.find_pageable_copies();
  gpu.find_memory_bound_kernels();
  gpu.find_straggling_rank();
}

}  // namespace cofactor::tools
