#include "tools/report/diff.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "tools/report/match_key.hpp"
#include "tools/report/name_pattern.hpp"
#include "tools/report/sections.hpp"

namespace cofactor::tools {
namespace {

struct Change {
  Amount before;
  Amount after;

  std::int64_t growth() const { return after.value - before.value; }
  std::int64_t size() const { return std::abs(growth()); }
};

struct WordChange {
  Symbol symbol;
  Change self;
  Change total;
  bool says_something = false;  // In either profile, it does more than pass everything on.
};

Amount scaled(Amount amount, double factor) {
  if (factor == 1) return amount;
  return {std::llround(static_cast<double>(amount.value) * factor),
          amount.variance * factor * factor};
}

bool has_system_time(const Subject& subject) {
  return !symbols_named(subject.symbols, std::string(proto::kSystemMarker)).empty();
}

// One profile's call tree, in which the symbols that share a key are one.
class Side {
 public:
  Side(const Subject& own, const Subject& other)
      : subject(own),
        keys(match_keys(own, other)),
        first_of_key_(first_of_each_key(keys)),
        of_frames_(frame_symbols(has_system_time(other))),
        keeps_insides_(!other.filter.interiors().empty()) {}

  CallTree tree() const { return {Paths(subject.profile, of_frames_), weights()}; }

  const Subject& subject;
  const std::vector<std::string> keys;

 private:
  static std::vector<SymbolId> first_of_each_key(const std::vector<std::string>& keys) {
    std::map<std::string_view, SymbolId> firsts;
    std::vector<SymbolId> result;
    for (const std::string& key : keys)
      result.push_back(firsts.try_emplace(key, result.size()).first->second);
    return result;
  }

  // Where only one profile tells time in the kernel apart, it goes back to the function that asked.
  std::vector<SymbolId> frame_symbols(bool keep_system) const {
    std::vector<SymbolId> symbols = subject.symbols.of_frames();
    for (SymbolId& id : symbols) {
      id = !keep_system && subject.symbols[id].name == proto::kSystemMarker ? 0 : first_of_key_[id];
    }
    return symbols;
  }

  std::vector<Weight> weights() const {
    std::vector<Weight> all = weigh(subject, subject.metric);
    for (Weight& weight : all) {
      weight.leaf = subject.metric == Metric::kAllocation ? 0 : first_of_key_[weight.leaf];
      if (keeps_insides_ || subject.metric != Metric::kGpu) continue;
      weight.inside = 0;
      weight.amount.variance = 0;
    }
    return all;
  }

  const std::vector<SymbolId> first_of_key_;
  const std::vector<SymbolId> of_frames_;
  const bool keeps_insides_;  // Only if the other profile looks inside kernels too.
};

// Wall time also grows when a disk, a network or a busy machine is slower.
std::optional<std::string> warn_of_waiting(const Subject& before, const Subject& after) {
  if (before.metric != Metric::kWall) return {};
  Change running;
  Change waiting;
  for (const auto& [subject, side] :
       {std::pair(&before, &Change::before), std::pair(&after, &Change::after)}) {
    for (const proto::Sample& sample : subject->profile.samples) {
      if (sample.state == proto::State::kWaitingForGpu) continue;
      Change& change = sample.state == proto::State::kRunning ? running : waiting;
      (change.*side).value += subject->filter.part_of(sample).value_or(Interval{}).length();
    }
  }
  const auto period = static_cast<std::int64_t>(before.profile.info.period_ns());
  if (waiting.size() / 2 <= running.size() || waiting.size() < 10 * period ||
      share(waiting.size(), running.before.value + waiting.before.value) < 5) {
    return {};
  }
  return fmt::format(
      "it is mostly waiting that changed, from {} to {}, while running went from {} to {}; a busy "
      "machine does that too, so compare with --metric cpu",
      format_time(waiting.before.value), format_time(waiting.after.value),
      format_time(running.before.value), format_time(running.after.value));
}

// A name of either profile stands for its like in the other too.
Selection with_names_of_both(const proto::Profile& before, const proto::Profile& after,
                             Selection selection) {
  const std::array lists{&selection.focus, &selection.ignore, &selection.callers};
  if (std::ranges::all_of(lists, [](const auto* list) { return list->empty(); })) return selection;
  const std::array sides{Subject(before, {}), Subject(after, {})};
  const std::array keys{match_keys(sides[0], sides[1]), match_keys(sides[1], sides[0])};
  for (std::vector<std::string>* patterns : lists) {
    std::set<std::string_view> wanted;
    std::array<std::set<SymbolId>, 2> named;
    for (const std::string& pattern : *patterns) {
      bool found = false;
      for (const std::size_t side : {0, 1}) {
        for (const SymbolId id : symbols_named(sides[side].symbols, pattern)) {
          wanted.insert(keys[side][id]);
          named[side].insert(id);
          found = true;
        }
      }
      if (!found) refuse_unknown_name(sides[1].symbols, pattern);
    }
    for (const std::size_t side : {0, 1}) {
      for (SymbolId id = 1; id < keys[side].size(); ++id) {
        if (named[side].contains(id) || !wanted.contains(keys[side][id])) continue;
        const Symbol& like = sides[side].symbols[id];
        patterns->push_back(fmt::format("{}:{}", like.module, like.name));
      }
    }
  }
  return selection;
}

class Comparison {
 public:
  Comparison(const Subject& before, const Subject& after, const DiffOptions& options)
      : metric_(before.metric), noun_(after.symbols.noun()), options_(options) {
    const Side first_side(before, after);
    const Side second_side(after, before);
    const CallTree first = first_side.tree();
    const CallTree second = second_side.tree();
    const bool scale = options.normalize && second.total().value > 0;
    const double factor = scale ? share(first.total().value, second.total().value) / 100 : 1;
    whole_ = {first.total(), scaled(second.total(), factor)};
    if (scale) whole_.after.value = whole_.before.value;

    std::map<std::string_view, WordChange> words;
    std::set<std::string_view> telling;
    const auto add = [&](const Side& from, const CallTree& tree, Amount Change::*side, double by) {
      const std::vector<SelfAndTotal> flat = tree.flat(from.keys.size());
      const std::vector<char> passes = passes_through(from.subject);
      for (SymbolId id = 0; id < flat.size(); ++id) {
        if (passes[id] == 0) telling.insert(from.keys[id]);
        if (flat[id].total.value == 0) continue;
        WordChange& word = words[from.keys[id]];
        word.symbol = from.subject.symbols[id];
        word.self.*side = scaled(flat[id].self, by);
        word.total.*side = scaled(flat[id].total, by);
      }
    };
    add(first_side, first, &Change::before, 1);
    add(second_side, second, &Change::after, factor);
    for (auto& [key, word] : words) {
      word.says_something = telling.contains(key);
      words_.push_back(word);
    }

    // Wide enough that chance marks any word at all in under one comparison in a hundred.
    const double tests = 2 * static_cast<double>(words_.size()) + 1;
    deviations_ = std::sqrt(2 * std::log(tests / 0.05));
    const auto rank = [&](const WordChange& word) {
      if (options.sort_by_self) return std::tuple(true, word.self.size(), word.total.size());
      return std::tuple(is_real(word), std::max(word.self.size(), word.total.size()),
                        word.self.size());
    };
    std::stable_sort(words_.begin(), words_.end(),
                     [&](const WordChange& a, const WordChange& b) { return rank(a) > rank(b); });
  }

  std::string headline() const {
    std::string text = fmt::format("{}: {} → {}", metric_title(metric_),
                                   format(whole_.before.value), format(whole_.after.value));
    if (options_.normalize) return text + ", scaled to match";
    if (whole_.before.value > 0) text += fmt::format(", {:+.1f}%", growth_percent(whole_));
    return is_real(whole_) ? text : text + ", within noise";
  }

  Record totals() const {
    return {"total",
            {{"before", whole_.before.value},
             {"after", whole_.after.value},
             {"change", whole_.growth()},
             {"change_percent", growth_percent(whole_)},
             {"noise", noise(whole_)},
             {"within_noise", !is_real(whole_)}}};
  }

  Table table() const {
    const Format format = format_of(metric_);
    Table table{"words",
                fmt::format("Changes by {}; % is of the first profile's total", noun_),
                {{"total_before", "total before", format},
                 {"total_after", "after", format},
                 {"total_change", "change", format, true},
                 {"total_change_percent", "%", Format::kPercent, true},
                 {"total_noise", "noise ±", format},
                 {"self_before", "", format},
                 {"self_after", "", format},
                 {"self_change", "self change", format, true},
                 {"self_noise", "", format},
                 {"within_noise", ""},
                 {"", " "}}};
    add_symbol_columns(table, noun_);
    const RowLimits limits = options_.limits;
    for (const WordChange& word : words_) {
      const std::int64_t largest = std::max(word.total.before.value, word.total.after.value);
      const std::int64_t whole = std::max(whole_.before.value, whole_.after.value);
      if (share(largest, whole) < limits.threshold_percent) continue;
      if (options_.for_people && !word.says_something) continue;
      if (limits.max_rows != 0 && table.rows.size() == limits.max_rows) break;
      const bool worse = (is_real(word.total) ? word.total : word.self).growth() > 0;
      add_symbol_row(table,
                     {word.total.before.value, word.total.after.value, word.total.growth(),
                      growth_percent(word.total), noise(word.total), word.self.before.value,
                      word.self.after.value, word.self.growth(), noise(word.self), !is_real(word),
                      verdict(word, worse)},
                     word.symbol);
      table.rows.back().tone =
          !is_real(word) ? Tone::kFaint : (worse ? Tone::kWorse : Tone::kBetter);
    }
    note_hidden_rows(table, words_.size() - table.rows.size());
    return table;
  }

  std::vector<std::string> regressions() const {
    std::vector<std::string> found;
    const auto check = [&](std::string_view what, const Change& change) {
      const bool from_nothing = whole_.before.value == 0;
      if (!options_.fail_above_percent || !is_real(change) || change.growth() < 0 ||
          (!from_nothing && growth_percent(change) <= *options_.fail_above_percent)) {
        return;
      }
      found.push_back(fmt::format("{} grew by {}", what, format(change.growth())) +
                      (from_nothing ? ""
                                    : fmt::format(", {:.1f}% of the first profile's total",
                                                  growth_percent(change))));
    };
    check("the total", whole_);
    for (const WordChange& word : words_) {
      const std::size_t known = found.size();
      check(word.symbol.name, word.total);
      if (found.size() == known) check(word.symbol.name, word.self);
    }
    return found;
  }

 private:
  std::int64_t noise(const Change& change) const {
    return std::llround(std::min(
        deviations_ * std::sqrt(std::max(change.before.variance + change.after.variance, 0.0)),
        4e18));
  }
  bool is_real(const Change& change) const { return change.size() > noise(change); }
  bool is_real(const WordChange& word) const { return is_real(word.total) || is_real(word.self); }
  double growth_percent(const Change& change) const {
    return share(change.growth(), whole_.before.value);
  }

  std::string format(std::int64_t value) const {
    return metric_ == Metric::kAllocation ? format_bytes(value) : format_time(value);
  }

  std::string verdict(const WordChange& word, bool worse) const {
    if (word.total.size() == 0 && word.self.size() == 0) return "same";
    if (!is_real(word)) return "within noise";
    if (word.total.before.value == 0) return "new";
    if (word.total.after.value == 0) return "gone";
    return worse ? "more" : "less";
  }

  Metric metric_;
  std::string_view noun_;
  DiffOptions options_;
  Change whole_;
  std::vector<WordChange> words_;
  double deviations_ = 0;
};

}  // namespace

Diff make_diff(const proto::Profile& before, const proto::Profile& after, Selection selection,
               const DiffOptions& options) {
  Document document;
  if (before.info.clock != after.info.clock && !selection.metric) {
    selection.metric = Metric::kCpu;
    document.notes.emplace_back("the profiles' clocks differ, so only CPU time is compared");
  }
  selection.names_may_be_absent = true;
  const Selection of_both = with_names_of_both(before, after, selection);
  const Subject first(before, of_both);
  const Subject second(after, of_both);
  const Comparison comparison(first, second, options);

  document.heading = {comparison.headline()};
  document.records = {metric_record(first.metric), comparison.totals()};
  for (const auto& [key, profile] : {std::pair("before", &before), std::pair("after", &after)}) {
    document.heading.push_back(
        fmt::format("{:<7} {}", std::string(key) + ":", describe_recording(*profile)));
    document.records.push_back(recording_record(key, *profile));
    for (const std::string& loss : describe_losses(profile->counters)) {
      document.warnings.push_back(fmt::format("{}: {}", key, loss));
    }
  }
  if (const auto warning = warn_of_waiting(first, second)) document.warnings.push_back(*warning);
  if (selection.filters()) document.heading.push_back("Only " + selection.describe_filters());
  document.tables.push_back(comparison.table());
  std::vector<std::string> regressions = comparison.regressions();
  if (options.fail_above_percent)
    document.records[0].fields.push_back({"failed", !regressions.empty()});
  return {std::move(document), std::move(regressions)};
}

}  // namespace cofactor::tools
