#include "tools/report/findings/inquiry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "proto/modules.hpp"
#include "tools/report/sections.hpp"

namespace cofactor::tools {
namespace {

// By stack. Sampling inside kernels has CUPTI set up counters, which is no fault of the program's.
std::vector<bool> stacks_in_cupti(const proto::Profile& profile) {
  std::vector<bool> marks(profile.stacks.size());
  for (proto::StackId id = 1; id < marks.size() && !profile.kernel_samples.empty(); ++id) {
    const auto [parent, frame] = profile.stacks[id];
    const std::string& path =
        profile.strings[profile.functions[profile.frames[frame].function].module];
    marks[id] = marks[parent] || proto::is_cupti(path);
  }
  return marks;
}

}  // namespace

Inquiry::Inquiry(const SteadyState& steady_state)
    : state(steady_state),
      subject(state.subject()),
      profile(subject.profile),
      by_stack_(profile.stacks.size()) {
  const std::vector<bool> in_cupti = stacks_in_cupti(profile);
  for (const proto::Sample& sample : profile.samples) {
    const auto part = subject.filter.part_of(sample);
    if (!part || in_cupti[sample.stack]) continue;
    by_stack_[sample.stack][static_cast<std::size_t>(time_kind(sample))] += part->length();
    if (sample.state == proto::State::kRunning) running_ns += part->length();
  }
}

std::vector<SymbolId> Inquiry::innermost(const FunctionTest& test) const {
  std::vector<char> passes(subject.symbols.size());
  for (SymbolId id = 1; id < passes.size(); ++id) passes[id] = test(subject.symbols[id]) ? 1 : 0;
  std::vector<SymbolId> found(profile.stacks.size());
  if (std::ranges::count(passes, 1) == 0) return found;
  for (proto::StackId id = 1; id < found.size(); ++id) {
    const SymbolId own = symbol_of_frame(subject, profile.stacks[id].frame);
    found[id] = passes[own] != 0 ? own : found[profile.stacks[id].parent];
  }
  return found;
}

std::int64_t Inquiry::running_time_of(proto::StackId stack) const {
  const TimeByKind& time = by_stack_[stack];
  return std::accumulate(time.begin(), time.begin() + static_cast<int>(TimeKind::kWaiting),
                         std::int64_t{0});
}

Places Inquiry::charge(const std::function<std::int64_t(proto::StackId)>& cost) const {
  Places places = state.no_costs();
  for (proto::StackId id = 0; id < profile.stacks.size(); ++id) {
    if (const std::int64_t own = cost(id); own != 0) places.add(id, own);
  }
  return places;
}

bool Inquiry::matters(std::int64_t cost_ns, std::int64_t whole_ns, double least_percent) const {
  constexpr std::int64_t kLeastCostNs = 20'000'000;
  constexpr std::int64_t kLeastSamples = 10;
  return cost_ns >= kLeastCostNs &&
         cost_ns >= kLeastSamples * static_cast<std::int64_t>(profile.info.period_ns()) &&
         share(cost_ns, whole_ns) >= least_percent;
}

std::string Inquiry::of_cpu_time(std::int64_t cost_ns) const {
  return fmt::format("{} ({:.0f}% of CPU time)", format_time(cost_ns), share(cost_ns, running_ns));
}

std::string Inquiry::name(SymbolId symbol) const {
  return "`" + shorten(subject.symbols[symbol].brief, 60) + "`";
}

std::string Inquiry::mostly_in(const std::vector<Place>& places) const {
  constexpr std::size_t kMaxNamed = 3;
  std::int64_t whole = 0;
  for (const Place& place : places) whole += place.cost;
  if (places.size() == 1) return "in " + name(places[0].symbol);
  if (share(places[0].cost, whole) >= 75) return "mostly in " + name(places[0].symbol);
  std::string text = "in ";
  const std::size_t count = std::min(places.size(), kMaxNamed);
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) text += i + 1 == count ? " and " : ", ";
    text += fmt::format("{} ({:.0f}%)", name(places[i].symbol), share(places[i].cost, whole));
  }
  return text;
}

Finding& Inquiry::add(std::string_view kind, const Place& place, std::int64_t cost_ns,
                      std::int64_t whole_ns, std::string sentence, std::string advice) {
  return findings.emplace_back(Finding{kind,
                                       std::move(sentence),
                                       std::move(advice),
                                       cost_ns,
                                       share(cost_ns, whole_ns),
                                       place.symbol == Symbols::kNoStack ? 0 : place.symbol,
                                       place.file,
                                       place.line,
                                       {.steady = state.is_narrowed()}});
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace cofactor::tools
