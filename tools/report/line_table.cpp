#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>
#include <stdexcept>

#include "tools/report/kernel_lines.hpp"
#include "tools/report/name_pattern.hpp"
#include "tools/report/sections.hpp"

namespace cofactor::tools {
namespace {

struct SourceLine {
  SymbolId id = 0;  // In the tree of lines; 0 if no frame is on it.
  std::optional<std::string_view> text;
  StalledTime inside;  // The part of its self time that is inside kernels.
  // How far its time inside kernels may be off.
  double self_uncertainty_ns = 0;
  double total_uncertainty_ns = 0;
};

using LinesOfFile = std::map<std::uint64_t, SourceLine>;
using LinesOfWord = std::map<proto::StringId, LinesOfFile>;

std::vector<SymbolId> find_words(const Symbols& symbols, const std::string& word) {
  std::vector<SymbolId> found = symbols_named(symbols, word);
  if (found.empty()) refuse_unknown_name(symbols, word);
  const bool is_kernel = symbols[found.front()].kind == SymbolKind::kGpu;
  std::erase_if(found, [&](SymbolId id) { return symbols[id].kind >= SymbolKind::kMarker; });
  if (found.empty()) {
    throw std::runtime_error("'" + word + "' has no lines" +
                             (is_kernel ? "; a kernel has them if it is built with -lineinfo and "
                                          "recorded with --inside-kernels"
                                        : ""));
  }
  return found;
}

// Gives their text to the lines that have time, and adds the rest of the word's definitions.
void add_source_text(const Subject& subject, SymbolId word, LinesOfWord& files) {
  const proto::Profile& profile = subject.profile;
  std::set<std::tuple<proto::StringId, std::uint64_t, std::uint64_t>> definitions;
  for (proto::FunctionId id = 0; id < profile.functions.size(); ++id) {
    const proto::Function& function = profile.functions[id];
    if (subject.symbols.of_function(id) != word) continue;
    definitions.emplace(function.file, function.first_line, function.last_line);
  }
  const auto defines = [&](proto::StringId file, std::uint64_t line) {
    const auto after = definitions.upper_bound({file, line, UINT64_MAX});
    return after != definitions.begin() && std::get<0>(*std::prev(after)) == file &&
           line <= std::get<2>(*std::prev(after));
  };
  for (const proto::Source& source : profile.sources) {
    const auto file = files.find(source.file);
    if (file == files.end()) continue;
    std::string_view rest = source.text;
    for (std::uint64_t line = source.first_line; !rest.empty(); ++line) {
      const std::size_t end = std::min(rest.find('\n'), rest.size());
      if (defines(source.file, line) || file->second.contains(line)) {
        file->second[line].text = rest.substr(0, end);
      }
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
}

std::string as_displayed(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string text;
  for (const char byte : line) {
    text.append(byte == '\t' ? 4 - text.size() % 4 : 1, byte == '\t' ? ' ' : byte);
  }
  return text;
}

// "62% waiting for memory", for the costliest of a line's stalls.
std::string main_stall(const StalledTime& time) {
  const auto* most = std::max_element(time.by_stall.begin() + 1, time.by_stall.end());
  if (share(*most, time.all) < 1) return "";
  const std::string_view marker = proto::kStallMarkers[most - time.by_stall.begin()];
  return fmt::format("{:.0f}% {}", share(*most, time.all), marker.substr(1, marker.size() - 2));
}

bool runs_in(const Subject& subject, SymbolId word, proto::StackId inside) {
  for (; inside != 0; inside = subject.profile.stacks[inside].parent) {
    if (subject.symbols.of_frames()[subject.profile.stacks[inside].frame] == word) return true;
  }
  return false;
}

class LineReport {
 public:
  // Builds a call tree whose symbols are the word's lines, and one more for all other frames.
  LineReport(const Subject& subject, SymbolId word, std::vector<Weight> weights)
      : subject_(subject), word_(subject.symbols[word]) {
    const proto::Profile& profile = subject.profile;
    constexpr SymbolId kOtherFrame = Symbols::kNotSampled + 1;
    SymbolId next_id = kOtherFrame + 1;
    std::vector<SymbolId> of_frames = subject.symbols.of_frames();
    // A loop's time is on the lines of its body, and not also on that of the folded call to it.
    const bool is_ever_shown = std::ranges::find(of_frames, word) != of_frames.end();
    for (proto::FrameId id = 0; id < of_frames.size(); ++id) {
      const proto::Frame& frame = profile.frames[id];
      if (is_ever_shown ? of_frames[id] == word
                        : subject.symbols.of_function(frame.function) == word) {
        SourceLine& line = files_[profile.functions[frame.function].file][frame.line];
        if (line.id == 0) line.id = next_id++;
        of_frames[id] = line.id;
      } else if (of_frames[id] != 0) {
        of_frames[id] = kOtherFrame;
      }
    }
    if (subject.metric == Metric::kGpu) add_stalls(word, weights);
    for (Weight& weight : weights) {
      // A line's own time includes its stalls, the kernels that it launches and the objects that it
      // allocates.
      weight.leaf = 0;
      if (!runs_in(subject, word, weight.inside)) weight.inside = 0;
      if (stall_of(profile, weight.inside) != proto::Stall::kNone) {
        weight.inside = profile.stacks[weight.inside].parent;
      }
    }
    const CallTree tree(Paths(profile, of_frames), weights);
    amounts_ = tree.flat(next_id);
    whole_ = tree.total().value;
    add_source_text(subject, word, files_);
  }

  void add_to(std::vector<Table>& tables, Table& json) const {
    for (const auto& [file, lines] : files_) tables.push_back(table_of(file, lines, json));
  }

 private:
  void add_stalls(SymbolId word, std::span<const Weight> weights) {
    for (const KernelTime& kernel : time_inside_kernels(subject_, weights)) {
      for (const KernelLine& line : kernel.lines) {
        if (line.symbol != word) continue;
        SourceLine& source = files_[line.file][line.line];
        source.self_uncertainty_ns += line.uncertainty * static_cast<double>(kernel.whole_ns);
        source.total_uncertainty_ns +=
            line.total_uncertainty * static_cast<double>(kernel.whole_ns);
        for (std::size_t stall = 0; stall < line.time.by_stall.size(); ++stall) {
          source.inside.add(static_cast<proto::Stall>(stall), line.time.by_stall[stall]);
        }
      }
    }
  }

  Table table_of(proto::StringId file, const LinesOfFile& lines, Table& json) const {
    const std::string& path = subject_.profile.strings[file];
    const Format format = format_of(subject_.metric);
    Table table{"",
                std::string(metric_title(subject_.metric)) + " by line of " + word_.brief +
                    (path.empty() ? "" : ", in " + path),
                {{"", "self", format},
                 {"", "%", Format::kPercent},
                 {"", "+/-", Format::kPercent},
                 {"", "total", format},
                 {"", "%", Format::kPercent},
                 {"", "+/-", Format::kPercent},
                 {"", "main stall", Format::kRemark},
                 {"", "line", Format::kNumber},
                 {"", "source"}},
                {},
                "The profile holds no source for this word."};
    for (const auto& [number, line] : lines) {
      const std::int64_t self = amounts_[line.id].self.value;
      const std::int64_t total = amounts_[line.id].total.value;
      const auto line_number = static_cast<std::int64_t>(number);
      if (total == 0 && !line.text) continue;
      if (line.text) table.footer.clear();
      const std::string stall = main_stall(line.inside);
      json.rows.push_back({{std::string(word_.name), std::string(word_.module), path, line_number,
                            self, total, line.text ? Cell(std::string(*line.text)) : Cell(),
                            std::int64_t{std::llround(line.self_uncertainty_ns)},
                            std::int64_t{std::llround(line.total_uncertainty_ns)}, stall}});
      const auto points = [&](double time_ns) {
        return time_ns == 0 ? Cell() : percent(time_ns, static_cast<double>(whole_));
      };
      Row row{{self, share(self, whole_), points(line.self_uncertainty_ns), total,
               share(total, whole_), points(line.total_uncertainty_ns), stall,
               number == 0 ? Cell("?") : Cell(line_number), as_displayed(line.text.value_or(""))}};
      if (total == 0) std::fill_n(row.cells.begin(), 6, Cell());
      table.rows.push_back(std::move(row));
    }
    return table;
  }

  const Subject& subject_;
  const Symbol& word_;
  LinesOfWord files_;
  std::vector<SelfAndTotal> amounts_;
  std::int64_t whole_ = 0;
};

}  // namespace

void add_line_tables(Document& document, const Subject& subject, const std::vector<Weight>& weights,
                     const std::vector<std::string>& words) {
  constexpr std::size_t kMaxNamesakes = 100;  // Each costs a pass over the stacks.
  Table json{"lines", "", {}};
  for (const char* key : {"name", "module", "file", "line", "self", "total", "source"}) {
    json.columns.push_back({key, ""});
  }
  const bool is_divided = std::ranges::any_of(weights, &Weight::is_divided);
  for (const char* key : {"self_uncertainty", "total_uncertainty", "main_stall"}) {
    json.columns.push_back({is_divided ? key : "", ""});
  }
  for (const std::string& name : words) {
    const std::vector<SymbolId> found = find_words(subject.symbols, name);
    if (found.size() > kMaxNamesakes) {
      throw std::runtime_error("more than 100 words are named '" + name +
                               "'; give VOCABULARY:NAME");
    }
    for (const SymbolId word : found) {
      LineReport(subject, word, weights).add_to(document.tables, json);
      const auto has_word = [&](const auto& part) { return runs_in(subject, word, part.stack); };
      if (subject.metric != Metric::kGpu &&
          std::ranges::any_of(subject.profile.kernel_samples, has_word)) {
        document.notes.push_back("`" + subject.symbols[word].brief +
                                 "` runs inside kernels; --metric gpu shows that time");
      }
    }
  }
  document.tables.push_back(std::move(json));
}

}  // namespace cofactor::tools
