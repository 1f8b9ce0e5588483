#include <fmt/core.h>

#include <array>
#include <map>
#include <numeric>
#include <set>

#include "tools/report/commands.hpp"
#include "tools/report/sections.hpp"

namespace cofactor::tools {
namespace {

constexpr std::size_t kActivities = 5;
using TimeByState = std::array<std::int64_t, 3>;

std::int64_t sum_of(const TimeByState& time) { return time[0] + time[1] + time[2]; }
Cell integer(std::uint64_t value) { return static_cast<std::int64_t>(value); }

struct TimeTotals {
  explicit TimeTotals(const Subject& subject)
      : by_thread(subject.profile.threads.size()), by_label(subject.profile.labels.size()) {
    for (const proto::Sample& sample : subject.profile.samples) {
      const auto part = subject.filter.part_of(sample);
      if (!part) continue;
      const auto state = static_cast<std::size_t>(sample.state);
      for (TimeByState* time : {&all, &by_activity[static_cast<std::size_t>(sample.activity)],
                                &by_thread[sample.thread], &by_label[sample.label]}) {
        (*time)[state] += part->length();
      }
    }
  }

  TimeByState all{};
  std::array<TimeByState, kActivities> by_activity{};
  std::vector<TimeByState> by_thread;
  std::vector<TimeByState> by_label;
};

// A table whose rows start with a time, split by state if anything waited.
class StateTable {
 public:
  StateTable(std::string_view key, std::string title, const TimeByState& all,
             std::initializer_list<Column> rest)
      : table{key, std::move(title), {}}, whole_(sum_of(all)) {
    table.columns = {{"total_ns", "time", Format::kTime},
                     {"percent", "%", Format::kPercent},
                     {"running_ns", all[0] == whole_ ? "" : "running", Format::kTime},
                     {"waiting_ns", all[1] == 0 ? "" : "waiting", Format::kTime},
                     {"gpu_wait_ns", all[2] == 0 ? "" : "waiting for GPU", Format::kTime}};
    table.columns.insert(table.columns.end(), rest);
  }

  void add(const TimeByState& time, std::initializer_list<Cell> rest) {
    Row row{{sum_of(time), share(sum_of(time), whole_), time[0], time[1], time[2]}};
    row.cells.insert(row.cells.end(), rest);
    table.rows.push_back(std::move(row));
  }

  std::vector<std::size_t> heaviest_of(const std::vector<TimeByState>& times, RowLimits limits) {
    return heaviest(table, times.size(), whole_, limits,
                    [&](std::size_t i) { return sum_of(times[i]) == 0 ? -1 : sum_of(times[i]); });
  }

  Table table;

 private:
  std::int64_t whole_;
};

// A program in another language may have no GC or JIT, so people see only the kinds that it has.
Table kind_table(const TimeTotals& totals, bool only_present) {
  constexpr std::array kTitles{"VM code", "GC", "JIT", "foreign calls", "foreign threads"};
  StateTable kinds("kinds", "Time by kind", totals.all,
                   {{"kind", ""}, {"", "kind", Format::kName}});
  for (std::size_t i = 0; i < kActivities; ++i) {
    if (only_present && sum_of(totals.by_activity[i]) == 0) continue;
    kinds.add(totals.by_activity[i], {std::string(kind_name(static_cast<TimeKind>(i))),
                                      only_present && i == 0 ? "program" : kTitles[i]});
  }
  if (kinds.table.rows.size() != 1) kinds.add(totals.all, {"total", "total"});
  return kinds.table;
}

std::string without_number(const std::string& name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

// Threads of one name, or of a pool that numbers them, in processes of one name.
std::vector<std::vector<proto::ThreadId>> group_threads(const proto::Profile& profile,
                                                        const TimeTotals& totals, bool for_people) {
  constexpr std::size_t kSmallestPool = 4;
  using Key = std::tuple<std::string, proto::ThreadKind, std::string_view>;
  const auto key_of = [&](proto::ThreadId id, bool numbered) {
    const proto::Thread& thread = profile.threads[id];
    const std::string name = thread_name(profile, id);
    return Key(numbered ? name : without_number(name), thread.kind,
               process_name(profile, thread.process));
  };
  std::vector<proto::ThreadId> sampled;
  std::map<Key, std::size_t> pool_sizes;
  for (proto::ThreadId id = 0; id < profile.threads.size(); ++id) {
    if (sum_of(totals.by_thread[id]) == 0) continue;
    sampled.push_back(id);
    ++pool_sizes[key_of(id, false)];
  }
  std::vector<std::vector<proto::ThreadId>> groups;
  std::map<Key, std::size_t> places;
  for (const proto::ThreadId id : sampled) {
    const Key key = key_of(id, pool_sizes[key_of(id, false)] < kSmallestPool);
    const std::size_t place =
        for_people ? places.try_emplace(key, groups.size()).first->second : groups.size();
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(id);
  }
  return groups;
}

Table thread_table(const proto::Profile& profile, const TimeTotals& totals, RowLimits limits,
                   bool for_people) {
  constexpr std::array kKinds{"green", "foreign", "native"};
  const bool processes = profile.processes.size() > 2;
  StateTable threads("threads", "Time by thread", totals.all,
                     {{"id", "id", Format::kNumber},
                      {"name", "thread", Format::kName},
                      {"kind", " ", Format::kRemark},
                      {"pid", processes ? "pid" : "", Format::kNumber},
                      {"process", processes ? "process" : "", Format::kRemark}});
  const auto groups = group_threads(profile, totals, for_people);
  std::vector<TimeByState> times(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const proto::ThreadId id : groups[i]) {
      for (std::size_t state = 0; state < 3; ++state)
        times[i][state] += totals.by_thread[id][state];
    }
  }
  for (const std::size_t i : threads.heaviest_of(times, limits)) {
    const std::vector<proto::ThreadId>& group = groups[i];
    const proto::Thread& thread = profile.threads[group[0]];
    const proto::Process& process = profile.processes[thread.process];
    std::string name = thread_name(profile, group[0]);
    const auto has_name = [&](proto::ThreadId id) { return thread_name(profile, id) == name; };
    const auto has_process = [&](proto::ThreadId id) {
      return profile.threads[id].process == thread.process;
    };
    if (!std::ranges::all_of(group, has_name)) name = without_number(name) + "N";
    if (group.size() > 1) name += " ×" + format_count(static_cast<std::int64_t>(group.size()));
    threads.add(times[i], {group.size() == 1 ? integer(thread.id) : Cell(), name,
                           kKinds[static_cast<std::size_t>(thread.kind)],
                           std::ranges::all_of(group, has_process) ? integer(process.pid) : Cell(),
                           process_name(profile, thread.process)});
  }
  if (groups.size() < 2 && (groups.empty() || groups[0].size() < 2)) threads.table.title.clear();
  return threads.table;
}

// People get one row for the processes of one command, and see the table only if there are several.
Table process_table(const proto::Profile& profile, const TimeTotals& totals, RowLimits limits,
                    bool for_people) {
  StateTable table(
      "processes", "Time by process", totals.all,
      {{"pid", "pid", Format::kNumber}, {"name", ""}, {"command", "command", Format::kName}});
  std::map<std::pair<proto::StringId, proto::StringId>, proto::ProcessId> first_of_command;
  std::vector<TimeByState> times(profile.processes.size());
  std::vector<std::set<proto::ProcessId>> members(times.size());
  for (proto::ThreadId id = 0; id < profile.threads.size(); ++id) {
    if (sum_of(totals.by_thread[id]) == 0) continue;
    proto::ProcessId row = profile.threads[id].process;
    const proto::Process& process = profile.processes[row];
    if (for_people)
      row = first_of_command.try_emplace({process.name, process.command}, row).first->second;
    members[row].insert(profile.threads[id].process);
    for (std::size_t state = 0; state < 3; ++state)
      times[row][state] += totals.by_thread[id][state];
  }
  const std::vector<std::string> briefs = brief_commands(profile);
  for (const std::size_t id : table.heaviest_of(times, limits)) {
    const proto::Process& process = profile.processes[id];
    const std::string& name = profile.strings[process.name];
    std::string command = for_people ? briefs[id] : profile.strings[process.command];
    if (for_people && command.empty()) command = name;
    const auto count = static_cast<std::int64_t>(members[id].size());
    if (count > 1) command += " ×" + format_count(count);
    table.add(times[id], {count == 1 ? integer(process.pid) : Cell(), name, command});
  }
  const auto has_time = [](const TimeByState& time) { return sum_of(time) != 0; };
  if (std::ranges::count_if(times, has_time) < 2 ||
      std::ranges::none_of(profile.processes, &proto::Process::command)) {
    table.table.title.clear();
  }
  return table.table;
}

// A label's time includes that of the labels inside it, as with --label.
Table label_table(const proto::Profile& profile, const TimeTotals& totals, RowLimits limits) {
  std::vector<TimeByState> times = totals.by_label;
  for (std::size_t id = times.size() - 1; id > 0; --id) {
    for (std::size_t state = 0; state < 3; ++state) {
      times[profile.labels[id].parent][state] += times[id][state];
    }
  }
  times[0] = {};
  StateTable labels("labels", "Time by label", totals.all, {{"label", "label", Format::kName}});
  for (const std::size_t id : labels.heaviest_of(times, limits)) {
    labels.add(times[id], {label_path(profile, id)});
  }
  return labels.table;
}

std::string why_empty(const Subject& subject) {
  const proto::Profile& profile = subject.profile;
  if (subject.metric == Metric::kAllocation) {
    if (profile.info.allocation_interval == 0)
      return "allocation was not profiled; record with --alloc";
  } else if (subject.metric == Metric::kGpu || subject.metric == Metric::kGpuIdle) {
    if (profile.gpu_records.empty()) return "the profile holds no GPU work";
  } else if (profile.samples.empty()) {
    return why_no_samples(profile);
  } else if (std::ranges::none_of(profile.samples, [&](const proto::Sample& sample) {
               return counts_towards(subject.metric, profile, sample);
             })) {
    return "the program only waited; --metric wall shows where";
  }
  if (!subject.selection.filters()) return "";
  const bool only_gpu = subject.metric != Metric::kGpu && !weigh(subject, Metric::kGpu).empty();
  return only_gpu ? "only GPU time passes the filters; --metric gpu shows it"
                  : "nothing passes the filters";
}

}  // namespace

std::string why_no_samples(const proto::Profile& profile) {
  if (!profile.samples.empty()) return "";
  const proto::Info& info = profile.info;
  const auto period = static_cast<std::int64_t>(info.period_ns());
  std::int64_t recorded = info.duration_ns;
  for (const proto::Pause& pause : profile.pauses) {
    recorded -= std::clamp<std::int64_t>(pause.end_ns - pause.start_ns, 0,
                                         std::max<std::int64_t>(recorded, 0));
  }
  // Starting and stopping take a few milliseconds, in which no clock runs.
  const std::int64_t brief = 2 * period + 10'000'000;
  std::string cause;
  if (profile.counters.lost_samples > 0) {
    cause = "all of them were lost";
  } else if (!profile.pauses.empty() && recorded < brief) {
    cause = "it was paused throughout; SIGUSR2 resumes a paused recording";
  } else if (recorded < brief) {
    cause = fmt::format(
        "the run was too short, at {} with a sample every {}; run longer, or raise --rate",
        format_time(recorded), format_time(period));
  } else if (info.clock == proto::Clock::kCpu) {
    cause = fmt::format(
        "the program only waited for {}, which the CPU clock does not see; record "
        "with --clock wall",
        format_time(recorded));
  } else {
    cause = "no thread could be sampled in " + format_time(recorded);
  }
  return "the profile holds no samples: " + cause;
}

std::string describe_recording(const proto::Profile& profile) {
  const proto::Info& info = profile.info;
  std::string text = format_time(info.duration_ns);
  if (info.merged_runs > 1) text += " in " + count_of(info.merged_runs, "run");
  text +=
      fmt::format(", {} on the {} clock at {} Hz", count_of(profile.samples.size(), "sample"),
                  info.clock == proto::Clock::kCpu ? "CPU" : "wall", format_count(info.rate_hz));
  if (!profile.gpu_records.empty())
    text += ", " + count_of(profile.gpu_records.size(), "GPU operation");
  return text;
}

Record recording_record(std::string_view key, const proto::Profile& profile) {
  const proto::Info& info = profile.info;
  const proto::Counters& counters = profile.counters;
  return {key,
          {{"command", info.command},
           {"host", info.host},
           {"producer", info.producer},
           {"clock", info.clock == proto::Clock::kCpu ? "cpu" : "wall"},
           {"clock_source", info.clock_source},
           {"rate_hz", integer(info.rate_hz)},
           {"start_unix_ns", info.start_unix_ns},
           {"duration_ns", info.duration_ns},
           {"runs", integer(std::max(info.merged_runs, 1U))},
           {"samples", integer(profile.samples.size())},
           {"lost_samples", integer(counters.lost_samples)},
           {"lost_allocations", integer(counters.lost_allocations)},
           {"gpu_issued", integer(counters.gpu_issued)},
           {"gpu_delivered", integer(counters.gpu_delivered)},
           {"gpu_dropped", integer(counters.gpu_dropped)},
           {"gpu_untimed", integer(counters.gpu_untimed)}}};
}

Record metric_record(Metric metric) {
  return {"",
          {{"metric", std::string(metric_name(metric))},
           {"unit", metric == Metric::kAllocation ? "bytes" : "nanoseconds"}}};
}

std::vector<std::string> describe_losses(const proto::Counters& counters) {
  std::vector<std::string> losses;
  if (counters.lost_samples > 0)
    losses.push_back(count_of(counters.lost_samples, "sample") + " lost");
  if (counters.lost_allocations > 0) {
    losses.push_back(count_of(counters.lost_allocations, "allocation sample") + " lost");
  }
  const std::uint64_t settled =
      counters.gpu_delivered + counters.gpu_dropped + counters.gpu_untimed;
  const std::uint64_t in_flight = counters.gpu_issued - std::min(counters.gpu_issued, settled);
  std::vector<std::string> fates;
  for (const auto& [count, fate] :
       {std::pair(counters.gpu_dropped, " dropped"), std::pair(counters.gpu_untimed, " untimed"),
        std::pair(in_flight, " still in flight at the end")}) {
    if (count > 0) fates.push_back(format_count(static_cast<std::int64_t>(count)) + fate);
  }
  if (!fates.empty()) {
    losses.push_back(fmt::format(
        "of {} issued, {} delivered, {}", count_of(counters.gpu_issued, "GPU operation"),
        format_count(static_cast<std::int64_t>(counters.gpu_delivered)), join(fates, ", ")));
  }
  return losses;
}

void add_heading(Document& document, const Subject& subject, std::int64_t total) {
  const proto::Profile& profile = subject.profile;
  const proto::Info& info = profile.info;
  document.heading = {"Profile" +
                          (info.command.empty() ? "" : " of " + shorten(info.command, 200)) +
                          (info.host.empty() ? "" : " on " + shorten(info.host, 80)),
                      describe_recording(profile)};
  if (subject.selection.filters()) {
    document.heading.push_back("Only " + subject.selection.describe_filters());
  }
  document.records = {metric_record(subject.metric), recording_record("profile", profile)};
  document.records[0].fields.push_back({"total", total});
  document.notes = profile.notes;
  for (std::string& remark : remarks_on_kernel_samples(subject)) {
    document.notes.push_back(std::move(remark));
  }
  if (!profile.pauses.empty()) {
    document.notes.push_back("the recording has " + count_of(profile.pauses.size(), "pause"));
  }
  if (subject.metric == Metric::kWall && info.clock == proto::Clock::kCpu) {
    document.notes.emplace_back("the CPU clock does not see waiting; record with --clock wall");
  }
  if (const std::string why = total == 0 ? why_empty(subject) : ""; !why.empty()) {
    document.notes.push_back(why);
  }
  document.warnings = describe_losses(profile.counters);
}

void add_time_overview(Document& document, const Subject& subject, const ReportOptions& options) {
  const TimeTotals totals(subject);
  document.tables.push_back(
      kind_table(totals, options.for_people && !subject.symbols.are_factor()));
  document.tables.push_back(thread_table(subject.profile, totals, options.limits,
                                         options.for_people && !subject.selection.all_frames));
  document.tables.push_back(process_table(subject.profile, totals, options.limits,
                                          options.for_people && !subject.selection.all_frames));
  Table labels = label_table(subject.profile, totals, options.limits);
  if (labels.rows.empty()) labels.title.clear();
  document.tables.push_back(std::move(labels));
}

Table class_table(const Subject& subject, RowLimits limits) {
  std::vector<std::int64_t> bytes(subject.symbols.size());
  std::vector<std::int64_t> objects(bytes.size());
  for (const Weight& weight : weigh(subject, Metric::kAllocation)) {
    bytes[weight.leaf] += weight.amount.value;
    objects[weight.leaf] += weight.count;
  }
  const std::int64_t whole = std::accumulate(bytes.begin(), bytes.end(), std::int64_t{0});
  Table table{"classes",
              "Allocation by class, of " + format_bytes(whole),
              {{"bytes", "bytes", Format::kBytes},
               {"percent", "%", Format::kPercent},
               {"objects", "objects", Format::kCount},
               {"name", "class", Format::kName}}};
  const auto value = [&](std::size_t id) { return bytes[id] == 0 ? -1 : bytes[id]; };
  for (const std::size_t id : heaviest(table, bytes.size(), whole, limits, value)) {
    table.rows.push_back(
        {{bytes[id], share(bytes[id], whole), objects[id], std::string(subject.symbols[id].name)}});
  }
  return table;
}

}  // namespace cofactor::tools
