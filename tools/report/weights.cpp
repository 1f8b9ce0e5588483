#include "tools/report/weights.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "proto/table_index.hpp"
#include "tools/report/gpu_idle.hpp"
#include "tools/report/steps.hpp"

namespace cofactor::tools {
namespace {

struct WeightKey {
  proto::StackId stack = 0;
  SymbolId leaf = 0;
  proto::ThreadId thread = 0;
  proto::LabelId label = 0;
  TimeKind kind = TimeKind::kVm;
  InteriorId interior = 0;
  bool operator==(const WeightKey&) const = default;
};

struct WeightKeyHash {
  std::uint64_t operator()(const WeightKey& key) const {
    return proto::hash_fields(key.stack, key.leaf, key.thread, key.label, key.kind, key.interior);
  }
};

// Adds up events. Most have only a stack to tell them apart, and need no search.
class Tally {
 public:
  Tally(const Subject& subject, Detail detail)
      : filter_(subject.filter), detail_(detail), stacks_(subject.profile.stacks.size()) {}

  template <typename Event>
  void add(const Event& event, SymbolId leaf, TimeKind kind, std::int64_t count, Amount amount) {
    const std::optional<proto::StackId> cut = filter_.cut_of(event);
    const proto::StackId stack = cut.value_or(event.stack);
    if (cut) leaf = 0;
    Sum& sum = detail_ == Detail::kOrigins ? find({stack, leaf, event.thread, event.label, kind})
               : leaf != 0                 ? find({stack, leaf})
                                           : find(stack);
    sum.count += count;
    sum.amount += amount;
  }

  // For a kernel that was sampled inside. Its time is divided once all of it is known.
  void add_to_divide(const proto::GpuRecord& record, SymbolId kernel, InteriorId interior,
                     std::int64_t time_ns) {
    const bool by_origin = detail_ == Detail::kOrigins;
    Sum& sum = find({record.stack,
                     kernel,
                     by_origin ? record.thread : 0,
                     by_origin ? record.label : 0,
                     {},
                     interior});
    ++sum.count;
    sum.amount.value += time_ns;
  }

  // With many stacks, nearly every event would otherwise wait for memory.
  // GCC drops a call that only prefetches, unless it is inlined first.
  [[gnu::always_inline]] void prefetch_after(const std::vector<proto::Sample>& samples,
                                             std::size_t index) const {
    constexpr std::size_t kAhead = 16;
    if (by_stack_.empty() || index + kAhead >= samples.size()) return;
    __builtin_prefetch(&by_stack_[samples[index + kAhead].stack], 1);
  }

  std::vector<Weight> weights() const {
    std::vector<Weight> weights;
    const auto add = [&](const WeightKey& key, const Sum& sum) {
      if (sum.count == 0 && sum.amount.value == 0) return;
      const Weight whole{key.stack, key.leaf,  key.thread, key.label,
                         key.kind,  sum.count, sum.amount};
      if (key.interior == 0) return weights.push_back(whole);
      divide(whole, filter_.interiors()[key.interior], weights);
    };
    for (proto::StackId stack = 0; stack < by_stack_.size(); ++stack)
      add({stack}, by_stack_[stack]);
    for (std::size_t i = 0; i < by_key_.size(); ++i) add(keys_[i], by_key_[i]);
    return weights;
  }

 private:
  struct Sum {
    std::int64_t count = 0;
    Amount amount;
  };

  void divide(Weight whole, const Interior& interior, std::vector<Weight>& weights) const {
    const auto add = [&](Weight weight) {
      if (!filter_.cut_inside(weight.stack, interior.operation, weight.inside)) weight.leaf = 0;
      weights.push_back(weight);
    };
    const std::vector<std::int64_t> times = interior.divide(std::exchange(whole.amount, {}).value);
    Weight launches = whole;
    whole.count = 0;
    whole.is_divided = true;
    bool has_all_parts = true;
    double variance = 0;
    for (std::size_t i = 0; i < times.size(); ++i) {
      const proto::KernelSamples& part = interior.parts[i];
      const bool is_admitted = filter_.admits_inside(whole.stack, interior.operation, part.stack);
      has_all_parts &= is_admitted;
      if (times[i] == 0 || !is_admitted) continue;
      const auto time = static_cast<double>(times[i]);
      whole.amount = {times[i], time * time / std::max(static_cast<double>(part.samples), 1.0)};
      whole.inside = part.stack;
      add(whole);
      variance += whole.amount.variance;
    }
    // The parts' errors cancel in their sum, which was measured.
    if (has_all_parts) launches.amount.variance = -variance;
    if (filter_.admits_inside(launches.stack, interior.operation, 0)) add(launches);
  }

  Sum& find(proto::StackId stack) {
    if (by_stack_.empty()) by_stack_.resize(stacks_);
    return by_stack_[stack];
  }

  Sum& find(const WeightKey& key) {
    const std::uint32_t id = index_.intern(keys_, key);
    if (id >= by_key_.size()) by_key_.resize(id + 1);
    return by_key_[id];
  }

  const Filter& filter_;
  Detail detail_;
  std::size_t stacks_;
  std::vector<Sum> by_stack_;
  std::vector<WeightKey> keys_{1};
  std::vector<Sum> by_key_;
  proto::TableIndex<WeightKey, WeightKeyHash> index_;
};

// `value` as counted in steps of `step`, each an independent draw.
Amount sampled(std::int64_t value, std::uint64_t step) {
  const auto amount = static_cast<double>(value);
  return {value, amount * std::min(amount, static_cast<double>(step))};
}

void tally_samples(const Subject& subject, Metric metric, Tally& tally) {
  const std::uint64_t period = subject.profile.info.period_ns();
  const std::vector<proto::Sample>& samples = subject.profile.samples;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    tally.prefetch_after(samples, i);
    const proto::Sample& sample = samples[i];
    if (!counts_towards(metric, subject.profile, sample)) continue;
    const auto part = subject.filter.part_of(sample);
    if (!part) continue;
    // A wait is measured, but one signal may stand for several ticks of running.
    const std::uint64_t step = sample.state == proto::State::kRunning ? sample.weight_ns : period;
    tally.add(sample, 0, time_kind(sample), 1, sampled(part->length(), step));
  }
}

void tally_gpu_records(const Subject& subject, Tally& tally) {
  for (const proto::GpuRecord& record : subject.profile.gpu_records) {
    const auto part = subject.filter.part_of(record);
    if (!part) continue;
    const SymbolId operation = subject.symbols.of_operation(record.operation);
    if (const InteriorId interior = subject.filter.interiors().of(record)) {
      tally.add_to_divide(record, operation, interior, part->length());
    } else {
      tally.add(record, operation, {}, 1, {part->length()});
    }
  }
}

void tally_allocations(const Subject& subject, Tally& tally) {
  const std::uint64_t interval = subject.profile.info.allocation_interval;
  for (const proto::Allocation& allocation : subject.profile.allocations) {
    if (!subject.filter.admits(allocation)) continue;
    tally.add(allocation, subject.symbols.of_class(allocation.class_name), {},
              static_cast<std::int64_t>(allocation.objects),
              sampled(static_cast<std::int64_t>(allocation.bytes), interval));
  }
}

}  // namespace

Subject::Subject(const proto::Profile& whole, const Selection& selected)
    : profile(whole),
      selection(with_steady_ranges(whole, selected)),
      metric(selected.metric_for(whole)),
      filter(whole, selection),
      symbols(whole, selected) {}

Subject::Subject(const Subject& wider, std::span<const Interval> ranges) : Subject(wider) {
  filter.narrow(ranges);
}

std::vector<Weight> weigh(const Subject& subject, Metric metric, Detail detail) {
  const proto::Profile& profile = subject.profile;
  if (metric == Metric::kGpuIdle) {
    return weigh(subject, blame_idle_time(profile, device_use(profile, subject.filter)), detail);
  }
  Tally tally(subject, detail);
  if (metric == Metric::kGpu) {
    tally_gpu_records(subject, tally);
  } else if (metric == Metric::kAllocation) {
    tally_allocations(subject, tally);
  } else {
    tally_samples(subject, metric, tally);
  }
  return tally.weights();
}

std::vector<Weight> weigh(const Subject& subject, const IdleBlame& blame, Detail detail) {
  const proto::Profile& profile = subject.profile;
  Tally tally(subject, detail);
  for (std::size_t i = 0; i < profile.samples.size(); ++i) {
    tally.prefetch_after(profile.samples, i);
    const proto::Sample& sample = profile.samples[i];
    const auto share = static_cast<std::int64_t>(blame.by_sample[i]);
    if (share == 0 || !subject.filter.admits_origin_and_stack(sample)) continue;
    const bool running = sample.state == proto::State::kRunning;
    tally.add(sample, 0, time_kind(sample), 1,
              sampled(share, running ? share : profile.info.period_ns()));
  }
  if (subject.filter.admits_origin_and_stack(proto::Sample{})) {
    tally.add(proto::Sample{}, Symbols::kNotSampled, TimeKind::kWaiting, 0,
              {static_cast<std::int64_t>(blame.not_sampled)});
  }
  return tally.weights();
}

}  // namespace cofactor::tools
