#include "tools/viewer/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tools/report/findings.hpp"
#include "tools/report/kernel_lines.hpp"
#include "tools/report/launchers.hpp"
#include "tools/report/match_key.hpp"
#include "tools/report/sections.hpp"
#include "tools/report/steady_state.hpp"
#include "tools/report/text.hpp"

namespace cofactor::viewer {
namespace {

using tools::json_string;
using tools::Subject;

// The ways of showing stacks are numbered by these bits.
constexpr unsigned kAllFramesBit = 1;
constexpr unsigned kNoNativeBit = 2;
constexpr unsigned kDetails = 4;

constexpr std::size_t kIdleCausesListed = 6;
constexpr std::size_t kKernelRowsListed = 16;

template <typename Items, typename Write>
std::string array_of(const Items& items, Write write) {
  std::string text = "[";
  for (const auto& item : items) {
    fmt::format_to(std::back_inserter(text), "{}{}", text.size() > 1 ? "," : "", write(item));
  }
  return text + "]";
}

auto ids_below(std::size_t size) { return std::views::iota(0U, static_cast<std::uint32_t>(size)); }

std::string range_json(tools::Interval range) {
  return fmt::format(R"({{"from":{},"to":{}}})", range.start_ns, range.end_ns);
}

// One range, or the span of several with each as a part.
std::string ranges_json(const std::vector<tools::Interval>& ranges) {
  if (ranges.size() == 1) return range_json(ranges[0]);
  return fmt::format(R"({{"from":{},"to":{},"parts":{}}})", ranges.front().start_ns,
                     ranges.back().end_ns, array_of(ranges, range_json));
}

std::string symbols_json(const Subject& subject, const proto::Profile* other) {
  // Most texts are in the profile already, and C++ names are long.
  std::unordered_map<std::string_view, proto::StringId> string_ids;
  for (const proto::StringId id : ids_below(subject.profile.strings.size())) {
    string_ids.emplace(subject.profile.strings[id], id);
  }
  const auto text = [&](std::string_view own) {
    const auto found = string_ids.find(own);
    return found == string_ids.end() ? json_string(own) : std::to_string(found->second);
  };
  std::vector<std::string> keys;
  if (other != nullptr) keys = tools::match_keys(subject, Subject(*other, {}));
  return array_of(ids_below(subject.symbols.size()), [&](tools::SymbolId id) {
    const tools::Symbol& symbol = subject.symbols[id];
    return fmt::format("[{},{},{},{}{}]", static_cast<int>(symbol.kind), text(symbol.name),
                       text(symbol.module), text(symbol.brief),
                       keys.empty() ? "" : "," + text(keys[id]));
  });
}

// The members that depend on which frames are shown.
std::string details_json(const proto::Profile& profile) {
  std::vector<char> launches(profile.stacks.size());
  for (const proto::GpuRecord& record : profile.gpu_records) launches[record.stack] = 1;
  std::vector<proto::StackId> launching;
  for (const proto::StackId stack : ids_below(launches.size())) {
    if (launches[stack] != 0) launching.push_back(stack);
  }
  std::vector<unsigned> shown_in(profile.frames.size());
  std::vector<std::vector<tools::SymbolId>> launchers(kDetails);
  std::vector<std::vector<tools::SymbolId>> passing(kDetails);
  for (const unsigned detail : ids_below(kDetails)) {
    const Subject subject(profile, {.all_frames = (detail & kAllFramesBit) != 0,
                                    .no_native = (detail & kNoNativeBit) != 0});
    for (const proto::FrameId frame : ids_below(shown_in.size())) {
      if (subject.symbols.of_frames()[frame] != 0) shown_in[frame] |= 1U << detail;
    }
    const std::vector<char> passes = tools::passes_through(subject);
    for (const tools::SymbolId id : ids_below(passes.size())) {
      if (passes[id] != 0) passing[detail].push_back(id);
    }
    if (!launching.empty()) launchers[detail] = tools::launching_symbols(subject);
  }
  const auto launchers_of = [&](proto::StackId stack) {
    std::string row = fmt::format("[{}", stack);
    for (const std::vector<tools::SymbolId>& by_stack : launchers) {
      row += fmt::format(",{}", by_stack[stack] == tools::Symbols::kNoStack ? 0 : by_stack[stack]);
    }
    return row + "]";
  };
  return fmt::format(R"("shownIn":[{}],"launchers":{},"passing":{})", fmt::join(shown_in, ","),
                     array_of(launching, launchers_of), array_of(passing, [](const auto& ids) {
                       return array_of(ids, std::identity());
                     }));
}

// `range` is the subject's, as a member with its comma, or empty for the whole recording. Only a
// comparison needs the variances, which would double the size.
std::string idle_json(const Subject& subject, const std::string& range, bool compares) {
  using tools::Weight;
  const std::vector<tools::DeviceUse> devices = device_use(subject.profile, subject.filter);
  std::int64_t busy = 0;
  std::int64_t idle = 0;
  for (const tools::DeviceUse& use : devices) {
    busy += use.busy_ns;
    idle += use.idle_ns;
  }
  std::vector<Weight> weights =
      weigh(subject, blame_idle_time(subject.profile, devices), tools::Detail::kOrigins);
  std::int64_t not_sampled = 0;
  std::erase_if(weights, [&](const Weight& weight) {
    if (weight.leaf == tools::Symbols::kNotSampled) not_sampled += weight.amount.value;
    return weight.leaf == tools::Symbols::kNotSampled;
  });
  std::ranges::sort(weights, {}, &Weight::stack);
  proto::StackId previous = 0;
  const auto stack_delta = [&](const Weight& w) {
    return w.stack - std::exchange(previous, w.stack);
  };
  const auto variance = [](const Weight& w) { return fmt::format("{:.6g}", w.amount.variance); };
  return fmt::format(
      R"({{{}"busy":{},"idle":{},"notSampled":{},"stackDelta":{},"thread":{},"label":{},)"
      R"("kind":{},"count":{},"weight":{},"variance":{}}})",
      range, busy, idle, not_sampled, array_of(weights, stack_delta),
      array_of(weights, [](const Weight& w) { return w.thread; }),
      array_of(weights, [](const Weight& w) { return w.label; }),
      array_of(weights, [](const Weight& w) { return static_cast<int>(w.kind); }),
      array_of(weights, [](const Weight& w) { return w.count; }),
      array_of(weights, [](const Weight& w) { return w.amount.value; }),
      compares ? array_of(weights, variance) : "null");
}

std::string idle_ranges_json(const Subject& whole, const tools::SteadyState& state, bool compares) {
  if (whole.profile.gpu_records.empty()) return "[]";
  std::string text = "[" + idle_json(whole, "", compares);
  if (!state.runs.empty()) {
    const std::vector<tools::Interval> steady = steady_ranges(state.runs);
    text += "," +
            idle_json(Subject(whole, steady), R"("range":)" + ranges_json(steady) + ",", compares);
  }
  return text + "]";
}

std::string finding_json(const tools::Finding& finding) {
  const tools::Evidence& evidence = finding.evidence;
  return fmt::format(
      R"({{"sentence":{},"advice":{},"file":{},"line":{},"metric":"{}","symbol":{},"thread":{},)"
      R"("process":{},"steady":{},"onTimeline":{}}})",
      json_string(finding.sentence), json_string(finding.advice), json_string(finding.file),
      finding.line, metric_name(evidence.metric), finding.symbol, evidence.thread, evidence.process,
      evidence.steady, evidence.on_timeline);
}

std::string tables_json(const tools::Document& document) {
  std::string tables;
  write_json(document, [&](std::string_view part) { tables += part; });
  return tables;
}

// A member with its comma, or nothing.
std::string inside_kernels_json(const Subject& subject) {
  if (subject.filter.interiors().empty()) return "";
  const std::vector<tools::Weight> weights = weigh(subject, tools::Metric::kGpu);
  tools::Document document;
  document.tables.push_back(
      inside_kernels_table(subject, weights, {.max_rows = kKernelRowsListed}));
  std::vector<std::string> lines;
  for (const tools::KernelTime& kernel : time_inside_kernels(subject, weights)) {
    const auto whole = static_cast<double>(kernel.whole_ns);
    for (const tools::KernelLine& line : kernel.lines) {
      lines.push_back(fmt::format("[{},{},{},{},{:.0f},{},{:.0f}]", line.symbol, line.file,
                                  line.line, line.time.all, line.uncertainty * whole, line.total_ns,
                                  line.total_uncertainty * whole));
    }
  }
  return fmt::format(R"("kernels":{},"kernelLines":[{}],)", tables_json(document),
                     fmt::join(lines, ","));
}

// Likewise.
std::string steps_json(const tools::SteadyState& state) {
  if (state.runs.empty()) return "";
  tools::Document document;
  add_step_tables(document, state, {.max_rows = kIdleCausesListed});
  std::vector<tools::Interval> steps;
  for (const tools::Steps& run : state.runs)
    steps.insert(steps.end(), run.steps.begin(), run.steps.end());
  return fmt::format(R"("steps":{{"start":{},"end":{},"steady":{},"tables":{}}},)",
                     array_of(steps, [](tools::Interval step) { return step.start_ns; }),
                     array_of(steps, [](tools::Interval step) { return step.end_ns; }),
                     ranges_json(steady_ranges(state.runs)), tables_json(document));
}

}  // namespace

std::string analysis_json(const proto::ReadResult& file, const proto::Profile* other) {
  const proto::Profile& profile = file.profile;
  const Subject subject(profile, {});
  const tools::Symbols& symbols = subject.symbols;
  const tools::SteadyState state(subject);
  return fmt::format(
      R"({{"isFactor":{},"symbols":{},"functionSymbol":{},"operationSymbol":{},{},"whyEmpty":{},)"
      R"("problems":{},"remarks":{},"findings":{},{}{}"idle":{}}})",
      symbols.are_factor(), symbols_json(subject, other),
      array_of(ids_below(profile.functions.size()),
               [&](proto::FunctionId id) { return symbols.of_function(id); }),
      array_of(ids_below(profile.gpu_operations.size()),
               [&](proto::GpuOperationId id) { return symbols.of_operation(id); }),
      details_json(profile), json_string(tools::why_no_samples(profile)),
      array_of(file.problems, json_string),
      array_of(tools::remarks_on_kernel_samples(subject), json_string),
      array_of(find_findings(state), finding_json), inside_kernels_json(subject), steps_json(state),
      idle_ranges_json(subject, state, other != nullptr));
}

}  // namespace cofactor::viewer
