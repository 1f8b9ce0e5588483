#include "tools/report/steps.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "proto/brief_name.hpp"
#include "proto/table_index.hpp"
#include "tools/report/symbols.hpp"
#include "tools/report/text.hpp"

namespace cofactor::tools {
namespace {

constexpr std::size_t kMinSteps = 5;
// What repeats more slowly than this is taken for an epoch, if something faster repeats too.
constexpr std::int64_t kLongestUsualStepNs = 1'000'000'000;

// Something that happens again and again, and may mark the start of each step.
struct Beat {
  std::string source;
  bool from_launches = false;
  std::vector<std::int64_t> times{};
  std::vector<char> is_typical{};  // Of the interval that starts at each time but the last.
  std::int64_t median_ns = 0;
};

template <typename Number>
std::vector<std::int64_t> differences(const std::vector<Number>& ordered) {
  std::vector<std::int64_t> result;
  result.reserve(ordered.size());
  for (std::size_t i = 1; i < ordered.size(); ++i) result.push_back(ordered[i] - ordered[i - 1]);
  return result;
}

std::int64_t median_of(std::vector<std::int64_t> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// Marks the intervals whose size is within `ratio` of the median. Gives the sum of their sizes, or
// 0 unless they are most of the intervals.
std::int64_t mark_typical(const std::vector<std::int64_t>& sizes, double ratio,
                          std::vector<char>& marks) {
  const auto median = static_cast<double>(median_of(sizes));
  std::int64_t sum = 0;
  std::size_t count = 0;
  for (const std::int64_t size : sizes) {
    const auto value = static_cast<double>(size);
    const bool typical = value <= median * ratio && value * ratio >= median;
    marks.push_back(typical ? 1 : 0);
    if (!typical) continue;
    sum += size;
    ++count;
  }
  return count >= kMinSteps && count * 3 >= sizes.size() * 2 ? sum : 0;
}

// What one process did that may show its steps.
struct ProcessEvents {
  std::vector<std::pair<std::int64_t, std::uint32_t>> launches;  // A time, and a record's index.
  std::size_t labelled_samples = 0;
  std::vector<proto::ThreadId> threads;

  std::pair<std::size_t, std::size_t> busyness() const {
    return {launches.size(), labelled_samples};
  }
};

std::vector<ProcessEvents> events_by_process(const proto::Profile& profile,
                                             const Selection& selection) {
  const Filter filter(profile, {.processes = selection.processes});
  std::vector<ProcessEvents> all(profile.processes.size());
  const auto of = [&](proto::ThreadId id) -> auto& { return all[profile.threads[id].process]; };
  for (proto::ThreadId id = 0; id < profile.threads.size(); ++id) of(id).threads.push_back(id);
  for (std::uint32_t i = 0; i < profile.gpu_records.size(); ++i) {
    const proto::GpuRecord& record = profile.gpu_records[i];
    if (filter.admits_thread(record.thread))
      of(record.thread).launches.emplace_back(record.launch_ns, i);
  }
  for (const proto::Sample& sample : profile.samples) {
    if (sample.label != 0 && filter.admits_thread(sample.thread))
      ++of(sample.thread).labelled_samples;
  }
  return all;
}

// Of each run, the process that launched most; or, with no launches, that was sampled most under
// labels. The busiest comes first.
std::vector<proto::ProcessId> busiest_of_each_run(const proto::Profile& profile,
                                                  const std::vector<ProcessEvents>& events) {
  std::vector<proto::ProcessId> processes;
  for (proto::ProcessId id = 0; id < events.size(); ++id) {
    if (!events[id].launches.empty() || events[id].labelled_samples > 0) processes.push_back(id);
  }
  std::ranges::stable_sort(processes, std::greater(),
                           [&](proto::ProcessId id) { return events[id].busyness(); });
  std::set<std::uint32_t> runs;
  std::vector<proto::ProcessId> busiest;
  for (const proto::ProcessId id : processes) {
    if (runs.insert(profile.processes[id].run).second) busiest.push_back(id);
  }
  return busiest;
}

// The same operation, by name, from the same stack.
struct LaunchSite {
  proto::StackId stack = 0;
  proto::StringId name = 0;
  proto::GpuKind kind{};
  bool operator==(const LaunchSite&) const = default;
};

struct LaunchSiteHash {
  std::uint64_t operator()(const LaunchSite& site) const {
    return proto::hash_fields(site.stack, site.name, site.kind);
  }
};

// By position among the launches, when the GPU could begin each. A host that runs ahead queues its
// steps faster than they are done, so this is the end of the stream's earlier work, if that is
// later.
std::vector<std::int64_t> times_of_turns(const proto::Profile& profile,
                                         const ProcessEvents& events) {
  std::vector<std::int64_t> times;
  times.reserve(events.launches.size());
  std::vector<std::int64_t> stream_free_ns(profile.gpu_streams.size());
  std::optional<std::int64_t> previous_launch_ns;
  for (const auto& [launch_ns, index] : events.launches) {
    const proto::GpuRecord& record = profile.gpu_records[index];
    std::int64_t& free_ns = stream_free_ns[record.stream];
    // The nodes of a graph share one turn.
    const bool is_same_launch = std::exchange(previous_launch_ns, launch_ns) == launch_ns;
    times.push_back(is_same_launch ? times.back() : std::max(launch_ns, free_ns));
    free_ns = std::max(free_ns, record.end_ns);
  }
  return times;
}

// A launch site is a beat if about as many launches come between each of its own and the next.
// Counts are used, not times, because they are the same on a slow step as on a fast one.
void add_launch_beats(const proto::Profile& profile, ProcessEvents& events,
                      std::vector<Beat>& beats) {
  auto& launches = events.launches;
  if (!std::ranges::is_sorted(launches)) std::ranges::sort(launches);

  std::vector<LaunchSite> sites(1);
  proto::TableIndex<LaunchSite, LaunchSiteHash> index;
  std::vector<std::vector<std::uint32_t>> positions_of_site(1);
  for (std::uint32_t position = 0; position < launches.size(); ++position) {
    const proto::GpuRecord& record = profile.gpu_records[launches[position].second];
    const proto::GpuOperation& operation = profile.gpu_operations[record.operation];
    const std::uint32_t site =
        index.intern(sites, LaunchSite{record.stack, operation.name, operation.kind});
    positions_of_site.resize(sites.size());
    positions_of_site[site].push_back(position);
  }

  const std::vector<std::int64_t> turns = times_of_turns(profile, events);
  for (const std::vector<std::uint32_t>& positions : positions_of_site) {
    if (positions.size() <= kMinSteps) continue;
    Beat beat{.source = "", .from_launches = true};
    const auto covered =
        static_cast<std::size_t>(mark_typical(differences(positions), 1.1, beat.is_typical));
    // Start-up may launch much, as when a compiler tries out kernels.
    const std::size_t from_first = launches.size() - positions.front();
    if (covered * 2 < from_first || covered * 4 < launches.size()) continue;
    // One site may launch into several streams, whose turns come in any order.
    std::int64_t latest = turns[positions.front()];
    for (const std::uint32_t position : positions) {
      latest = std::max(latest, turns[position]);
      beat.times.push_back(latest);
    }
    const proto::GpuRecord& first = profile.gpu_records[launches[positions.front()].second];
    beat.source = "each launch of " +
                  shorten(proto::brief_name(operation_name(profile, first.operation), false), 60);
    beats.push_back(std::move(beat));
  }
}

// "step 12" and "step 13" are of one family, "step N".
std::string label_family(std::string_view text) {
  std::string family;
  bool in_number = false;
  for (const char byte : text) {
    const bool digit = byte >= '0' && byte <= '9';
    if (!digit || !in_number) family += digit ? 'N' : byte;
    in_number = digit;
  }
  return family;
}

struct LabelSighting {
  std::int64_t time_ns;
  proto::LabelId label;
};

// By thread, in order.
std::vector<std::vector<LabelSighting>> label_sightings(const proto::Profile& profile) {
  std::vector<std::vector<LabelSighting>> by_thread(profile.threads.size());
  if (profile.labels.size() == 1) return by_thread;
  const auto add = [&](proto::ThreadId thread, std::int64_t time, proto::LabelId label) {
    by_thread[thread].push_back({time, label});
  };
  const auto period = static_cast<std::int64_t>(profile.info.period_ns());
  for (const proto::Sample& sample : profile.samples) {
    // A wait is one long sample, whereas running is seen at an instant.
    const bool running = sample.state == proto::State::kRunning;
    const std::int64_t first_seen = std::min(interval_of(sample).start_ns + period, sample.time_ns);
    add(sample.thread, running ? sample.time_ns : first_seen, sample.label);
  }
  std::vector<std::ptrdiff_t> sample_counts;
  for (const auto& sightings : by_thread) sample_counts.push_back(std::ssize(sightings));
  for (const proto::GpuRecord& record : profile.gpu_records)
    add(record.thread, record.launch_ns, record.label);

  // Each kind of event usually comes in order, which spares a sort.
  const auto earlier = [](LabelSighting a, LabelSighting b) { return a.time_ns < b.time_ns; };
  for (proto::ThreadId thread = 0; thread < by_thread.size(); ++thread) {
    const auto [first, last] = std::pair(by_thread[thread].begin(), by_thread[thread].end());
    const auto middle = first + sample_counts[thread];
    if (!std::is_sorted(first, middle, earlier)) std::stable_sort(first, middle, earlier);
    if (!std::is_sorted(middle, last, earlier)) std::stable_sort(middle, last, earlier);
    std::inplace_merge(first, middle, last, earlier);
  }
  return by_thread;
}

struct LabelFamilies {
  explicit LabelFamilies(const proto::Profile& profile) {
    std::map<std::string, std::size_t> ids;
    for (const proto::Label& label : profile.labels) {
      const std::string& text = profile.strings[label.text];
      const auto [entry, added] = ids.try_emplace(label_family(text), names.size());
      of_label.push_back(entry->second);
      if (!added) continue;
      names.push_back(entry->first);
      is_numbered.push_back(entry->first != text);
    }
  }

  std::vector<std::size_t> of_label;
  std::vector<std::string> names;
  std::vector<bool> is_numbered;
};

// By family, the times at which a thread entered one of its labels.
std::map<std::size_t, std::vector<std::int64_t>> label_entries(
    const proto::Profile& profile, const LabelFamilies& families,
    const std::vector<LabelSighting>& sightings) {
  constexpr int kMaxLevelsEntered = 16;
  std::map<std::size_t, std::vector<std::int64_t>> entries;
  proto::LabelId last = 0;
  for (const LabelSighting next : sightings) {
    // A parent's id is below its child's, so stepping out of the larger finds what both are in.
    proto::LabelId left = std::exchange(last, next.label);
    proto::LabelId entered = next.label;
    for (int level = 0; entered != left && level < kMaxLevelsEntered; ++level) {
      if (left > entered) {
        left = profile.labels[left].parent;
      } else {
        entries[families.of_label[entered]].push_back(next.time_ns);
        entered = profile.labels[entered].parent;
      }
    }
  }
  return entries;
}

// A family of labels is a beat if one thread enters it at about even intervals.
void add_label_beats(const proto::Profile& profile, const LabelFamilies& families,
                     const std::vector<LabelSighting>& sightings, std::vector<Beat>& beats) {
  // Samples cannot follow a label that changes about as often as they are taken.
  const std::int64_t shortest = 4 * static_cast<std::int64_t>(profile.info.period_ns());
  const auto last = std::find_if(sightings.rbegin(), sightings.rend(),
                                 [](LabelSighting each) { return each.label != 0; });
  for (auto& [family, times] : label_entries(profile, families, sightings)) {
    if (times.size() <= kMinSteps) continue;
    const std::vector<std::int64_t> lengths = differences(times);
    if (median_of(lengths) < shortest) continue;
    Beat beat{"each entry to the label " + families.names[family], false, std::move(times)};
    // A number in a label says that these are rounds of a loop, however uneven.
    const std::int64_t covered =
        mark_typical(lengths, families.is_numbered[family] ? 2 : 1.25, beat.is_typical);
    const std::size_t first = std::ranges::find(beat.is_typical, 1) - beat.is_typical.begin();
    if (covered > (last->time_ns - beat.times[first]) / 2) beats.push_back(std::move(beat));
  }
}

// Loops nest: layers in a step, steps in an epoch. The step is the outermost that is not slow.
const Beat& choose_step(const std::vector<Beat>& beats) {
  std::int64_t shortest = beats.front().median_ns;
  std::int64_t longest_usual = 0;
  for (const Beat& beat : beats) {
    shortest = std::min(shortest, beat.median_ns);
    if (beat.median_ns <= kLongestUsualStepNs)
      longest_usual = std::max(longest_usual, beat.median_ns);
  }
  const std::int64_t length = longest_usual != 0 ? longest_usual : shortest;
  // Of the many marks of that loop, launches have exact times, and the first is the step's start.
  const auto rank = [&](const Beat& beat) {
    const bool other_loop = std::abs(beat.median_ns - length) > length / 5;
    return std::tuple(other_loop, !beat.from_launches, beat.times.front());
  };
  return *std::ranges::min_element(beats, {}, rank);
}

Steps steps_of(const Beat& beat) {
  Steps result{.source = beat.source, .steps = {}};
  std::size_t count = beat.is_typical.size();
  while (beat.is_typical[count - 1] == 0) --count;
  for (std::size_t i = 0; i < count; ++i)
    result.steps.push_back({beat.times[i], beat.times[i + 1]});
  // The warm-up ends with the first run of usual steps, or on a noisy machine the first one.
  const auto is_usual = [&](std::size_t i) {
    return beat.is_typical[i] != 0 && result.steps[i].length() <= beat.median_ns * 3 / 2;
  };
  const auto first_run = [&](std::size_t wanted) -> std::optional<std::size_t> {
    for (std::size_t i = 0, run = 0; i < count / 2 + wanted && i < count; ++i) {
      run = is_usual(i) ? run + 1 : 0;
      if (run == wanted) return i + 1 - wanted;
    }
    return {};
  };
  result.first_steady = first_run(3).value_or(first_run(1).value_or(0));
  result.steady = {result.steps[result.first_steady].start_ns, result.steps.back().end_ns};
  return result;
}

std::optional<Steps> steps_among(std::vector<Beat> beats) {
  for (Beat& beat : beats) beat.median_ns = median_of(differences(beat.times));
  // The nodes of a graph are all launched at one instant.
  std::erase_if(beats, [](const Beat& beat) { return beat.median_ns == 0; });
  if (beats.empty()) return {};
  Steps steps = steps_of(choose_step(beats));
  if (steps.steady.length() <= 0) return {};
  return steps;
}

// A merge by an earlier release does not say where its later runs start.
std::int64_t start_of_run(const proto::Profile& profile, std::uint32_t run, const Steps& steps) {
  if (run < profile.runs.size()) return profile.runs[run].start_ns;
  return run == 0 ? 0 : steps.steps.front().start_ns;
}

}  // namespace

std::vector<Steps> find_steps(const proto::Profile& profile, const Selection& selection) {
  std::vector<ProcessEvents> events = events_by_process(profile, selection);
  const std::vector<proto::ProcessId> processes = busiest_of_each_run(profile, events);
  if (processes.empty()) return {};
  const LabelFamilies families(profile);
  const std::vector<std::vector<LabelSighting>> sightings = label_sightings(profile);
  std::vector<Steps> runs;
  for (const proto::ProcessId process : processes) {
    std::vector<Beat> beats;
    add_launch_beats(profile, events[process], beats);
    for (const proto::ThreadId thread : events[process].threads) {
      add_label_beats(profile, families, sightings[thread], beats);
    }
    std::optional<Steps> own = steps_among(std::move(beats));
    if (!own) continue;
    own->warm_up_ns =
        own->steady.start_ns - start_of_run(profile, profile.processes[process].run, *own);
    const auto next = std::ranges::upper_bound(runs, own->steps.front().start_ns, {},
                                               [](const Steps& run) { return run.steady.end_ns; });
    if (next == runs.end() || next->steps.front().start_ns >= own->steady.end_ns) {
      runs.insert(next, std::move(*own));
    }
  }
  return runs;
}

std::vector<Interval> steady_ranges(std::span<const Steps> runs) {
  std::vector<Interval> ranges;
  for (const Steps& run : runs) ranges.push_back(run.steady);
  return ranges;
}

Selection with_steady_ranges(const proto::Profile& profile, Selection selection) {
  if (!selection.steady) return selection;
  selection.steady_ranges = steady_ranges(find_steps(profile, selection));
  if (selection.steady_ranges.empty()) {
    throw std::runtime_error(
        "--steady found no repeating step: that takes at least 5 like rounds of GPU launches, or "
        "of a label such as 'step 12'; use --from and --to instead");
  }
  return selection;
}

}  // namespace cofactor::tools
