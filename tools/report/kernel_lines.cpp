#include "tools/report/kernel_lines.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "tools/report/kernel_uncertainty.hpp"

namespace cofactor::tools {
namespace {

// Sums up one kernel.
class KernelTally {
 public:
  KernelTally(const Subject& subject, SymbolId kernel) : subject_(subject), kernel_{kernel} {}

  void add(const Weight& weight) {
    const proto::Stall stall = stall_of(subject_.profile, weight.inside);
    kernel_.time.add(stall, weight.amount.value);
    const std::vector<std::size_t>& lines = lines_of(weight.inside);
    if (!lines.empty()) kernel_.lines[lines.front()].time.add(stall, weight.amount.value);
    for (const std::size_t line : lines) kernel_.lines[line].total_ns += weight.amount.value;
  }

  void add_launch(std::int64_t time_ns) { kernel_.whole_ns += time_ns; }

  // Of several processes that run the kernel, the least certain counts.
  void add_uncertainty(const Interior& interior) {
    std::vector<std::vector<std::size_t>> lines;
    lines.reserve(interior.parts.size());
    for (const proto::KernelSamples& part : interior.parts) lines.push_back(lines_of(part.stack));
    const auto raise = [&](double KernelLine::*field) {
      for (const auto& [id, value] : uncertainty_of_lines(subject_.profile, interior, lines)) {
        kernel_.lines[id].*field = std::max(kernel_.lines[id].*field, value);
      }
    };
    raise(&KernelLine::total_uncertainty);
    for (std::vector<std::size_t>& own : lines) own.resize(std::min<std::size_t>(own.size(), 1));
    raise(&KernelLine::uncertainty);
  }

  KernelTime finish() {
    std::erase_if(kernel_.lines, [](const KernelLine& line) { return line.total_ns == 0; });
    std::ranges::stable_sort(kernel_.lines, std::greater(),
                             [](const KernelLine& line) { return line.time.all; });
    return std::move(kernel_);
  }

 private:
  // Those of the frames that are shown, innermost first and once each.
  const std::vector<std::size_t>& lines_of(proto::StackId inside) {
    const proto::Profile& profile = subject_.profile;
    const auto [known, is_new_stack] = lines_of_stack_.try_emplace(inside);
    std::set<std::size_t> seen;
    for (; is_new_stack && inside != 0; inside = profile.stacks[inside].parent) {
      const proto::FrameId frame = profile.stacks[inside].frame;
      const SymbolId symbol = subject_.symbols.of_frames()[frame];
      if (symbol == 0 || subject_.symbols[symbol].kind == SymbolKind::kMarker) continue;
      const KernelLine line{symbol, profile.functions[profile.frames[frame].function].file,
                            profile.frames[frame].line};
      const auto [entry, is_new] =
          lines_.try_emplace({line.symbol, line.file, line.line}, kernel_.lines.size());
      if (is_new) kernel_.lines.push_back(line);
      if (seen.insert(entry->second).second) known->second.push_back(entry->second);
    }
    return known->second;
  }

  const Subject& subject_;
  KernelTime kernel_;
  std::map<std::tuple<SymbolId, proto::StringId, std::uint32_t>, std::size_t> lines_;
  std::map<proto::StackId, std::vector<std::size_t>> lines_of_stack_;
};

}  // namespace

std::vector<KernelTime> time_inside_kernels(const Subject& subject,
                                            std::span<const Weight> weights) {
  std::map<SymbolId, KernelTally> tallies;
  for (const Weight& weight : weights) {
    if (weight.leaf == 0 || !weight.is_divided) continue;
    tallies.try_emplace(weight.leaf, subject, weight.leaf).first->second.add(weight);
  }
  if (tallies.empty()) return {};
  const KernelInteriors& interiors = subject.filter.interiors();
  for (const proto::GpuRecord& record : subject.profile.gpu_records) {
    const auto tally = tallies.find(subject.symbols.of_operation(record.operation));
    if (tally == tallies.end() || interiors.of(record) == 0) continue;
    tally->second.add_launch(subject.filter.part_of(record).value_or(Interval{}).length());
  }
  for (InteriorId id = 1; id < interiors.size(); ++id) {
    const auto tally = tallies.find(subject.symbols.of_operation(interiors[id].operation));
    if (tally != tallies.end()) tally->second.add_uncertainty(interiors[id]);
  }
  std::vector<KernelTime> kernels;
  kernels.reserve(tallies.size());
  for (auto& [symbol, tally] : tallies) kernels.push_back(tally.finish());
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const KernelTime& kernel) { return kernel.time.all; });
  return kernels;
}

}  // namespace cofactor::tools
