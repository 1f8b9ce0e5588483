#include <fmt/core.h>

#include <map>
#include <set>

#include "tools/report/kernel_lines.hpp"
#include "tools/report/sections.hpp"

namespace cofactor::tools {
namespace {

using proto::Stall;

constexpr int kTolerablePoints = 3;

std::vector<Cell> time_cells(const StalledTime& time, std::int64_t kernel_ns,
                             const Cell& uncertainty) {
  std::vector<Cell> cells{time.all, share(time.all, kernel_ns), uncertainty};
  std::int64_t other = time.all;
  for (const Stall stall : {Stall::kNone, Stall::kMemory, Stall::kBarrier, Stall::kArithmetic}) {
    cells.emplace_back(share(time.in(stall), time.all));
    other -= time.in(stall);
  }
  cells.emplace_back(share(other, time.all));
  return cells;
}

// Launches that a filter leaves out still have their samples in the mix.
std::vector<SymbolId> kernels_of_several_stacks(const Subject& subject,
                                                std::span<const KernelTime> kernels) {
  std::map<InteriorId, proto::StackId> first_stacks;
  std::set<SymbolId> shared;
  for (const proto::GpuRecord& record : subject.profile.gpu_records) {
    const InteriorId id = subject.filter.interiors().of(record);
    if (id != 0 && first_stacks.try_emplace(id, record.stack).first->second != record.stack) {
      shared.insert(subject.symbols.of_operation(record.operation));
    }
  }
  std::vector<SymbolId> heaviest_first;
  for (const KernelTime& kernel : kernels) {
    if (shared.contains(kernel.kernel)) heaviest_first.push_back(kernel.kernel);
  }
  return heaviest_first;
}

std::vector<SymbolId> uncertain_kernels(std::span<const KernelTime> kernels) {
  const auto is_uncertain = [](const KernelLine& line) {
    return 100 * std::max(line.uncertainty, line.total_uncertainty) > kTolerablePoints;
  };
  std::vector<SymbolId> uncertain;
  for (const KernelTime& kernel : kernels) {
    if (std::ranges::any_of(kernel.lines, is_uncertain)) uncertain.push_back(kernel.kernel);
  }
  return uncertain;
}

std::string name_kernels(const Subject& subject, const std::vector<SymbolId>& kernels) {
  return "`" + shorten(subject.symbols[kernels[0]].brief, 60) + "`" +
         (kernels.size() == 1 ? "" : " and " + count_of(kernels.size() - 1, "other kernel"));
}

}  // namespace

Table inside_kernels_table(const Subject& subject, std::span<const Weight> weights,
                           RowLimits limits) {
  Table table{"inside_kernels",
              "Inside kernels: time by line, and how much of it is running, or waiting for",
              {{"time_ns", "time", Format::kTime},
               {"percent", "%", Format::kPercent},
               {"uncertainty_points", "+/-", Format::kPercent},
               {"running_percent", "running", Format::kPercent},
               {"memory_percent", "memory", Format::kPercent},
               {"barrier_percent", "barrier", Format::kPercent},
               {"arithmetic_percent", "arithmetic", Format::kPercent},
               {"other_percent", "other", Format::kPercent, false, true},
               {"kernel", ""},
               {"name", ""},
               {"module", ""},
               {"file", ""},
               {"line", ""},
               {"", "kernel, and its lines", Format::kName}}};
  if (!subject.selection.callers.empty()) return table;  // That cuts the stalls off the stacks.
  // A limit on rows leaves room for several kernels.
  const std::size_t most_lines = limits.max_rows == 0 ? SIZE_MAX : (limits.max_rows + 2) / 3;
  std::size_t all_rows = 0;
  for (const KernelTime& kernel : time_inside_kernels(subject, weights)) {
    const Symbol& name = subject.symbols[kernel.kernel];
    const auto add = [&](const StalledTime& time, const Cell& uncertainty,
                         std::initializer_list<Cell> place, Row row) {
      if (limits.max_rows != 0 && table.rows.size() == limits.max_rows) return;
      row.cells = time_cells(time, kernel.whole_ns, uncertainty);
      row.cells.emplace_back(std::string(name.name));
      row.cells.insert(row.cells.end(), place);
      table.rows.push_back(std::move(row));
    };
    const auto has_own_time = [](const KernelLine& line) { return line.time.all > 0; };
    all_rows += 1 + std::ranges::count_if(kernel.lines, has_own_time);
    add(kernel.time, {}, {Cell(), Cell(), Cell(), Cell(), name.brief}, {{}, Tone::kGpu});
    for (const KernelLine& line :
         std::span(kernel.lines).first(std::min(kernel.lines.size(), most_lines))) {
      if (!has_own_time(line) || share(line.time.all, kernel.time.all) < limits.threshold_percent)
        break;
      const Symbol& symbol = subject.symbols[line.symbol];
      const std::string& file = subject.profile.strings[line.file];
      add(line.time, 100 * line.uncertainty,
          {std::string(symbol.name), std::string(symbol.module), file, std::int64_t{line.line},
           file.empty() ? symbol.brief
                        : fmt::format("{}:{}  {}", file.substr(file.rfind('/') + 1), line.line,
                                      symbol.brief)},
          {{}, Tone::kPlain, 1});
    }
  }
  note_hidden_rows(table, all_rows - table.rows.size());
  return table;
}

std::vector<std::string> remarks_on_kernel_samples(const Subject& subject) {
  if (subject.profile.kernel_samples.empty() || subject.profile.gpu_records.empty()) return {};
  if (subject.filter.interiors().empty()) {
    return {fmt::format("no kernel ran long enough to get the {} samples that dividing it takes",
                        KernelInteriors::kLeastSamples)};
  }
  const std::vector<KernelTime> kernels =
      time_inside_kernels(subject, weigh(subject, Metric::kGpu));
  std::vector<std::string> remarks;
  if (const auto shared = kernels_of_several_stacks(subject, kernels); !shared.empty()) {
    remarks.push_back("several stacks launch " + name_kernels(subject, shared) +
                      "; samples inside a kernel do not tell its launches apart, so the split "
                      "among those stacks is by time");
  }
  if (const auto uncertain = uncertain_kernels(kernels); !uncertain.empty()) {
    remarks.push_back(
        fmt::format("inside {}, a line's share may be off by over {} points; `--gpu` and `--lines` "
                    "give each line's uncertainty",
                    name_kernels(subject, uncertain), kTolerablePoints));
  }
  return remarks;
}

}  // namespace cofactor::tools
