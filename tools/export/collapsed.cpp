#include "tools/export/collapsed.hpp"

#include <map>

#include "tools/report/call_tree.hpp"

namespace cofactor::tools {
namespace {

// The format has no escapes, so its separator, and a # that would start a comment, give way to
// their full-width twins.
std::string collapsed_name(std::string_view name) {
  std::string text;
  for (const char byte : printable(name)) {
    if (byte == ';') {
      text += "；";
    } else if (byte == '#' && text.empty()) {
      text += "＃";
    } else {
      text += byte;
    }
  }
  return text;
}

}  // namespace

void write_collapsed(const proto::Profile& profile, const Selection& selection, const Sink& sink) {
  const Subject subject(profile, selection);
  std::vector<std::string> names(1);
  for (SymbolId id = 1; id < subject.symbols.size(); ++id) {
    names.push_back(collapsed_name(subject.symbols.full_name(id)));
  }
  const CallTree tree(subject, weigh(subject, subject.metric));
  std::map<std::string, std::int64_t> lines;
  std::vector<SymbolId> symbols;
  for (PathId end = 1; end < tree.paths().size(); ++end) {
    if (tree[end].self.value == 0) continue;
    for (PathId id = end; id != 0; id = tree.paths()[id].parent)
      symbols.push_back(tree.paths()[id].symbol);
    std::string line;
    for (; !symbols.empty(); symbols.pop_back()) {
      line.append(names[symbols.back()]).push_back(symbols.size() > 1 ? ';' : ' ');
    }
    lines[std::move(line)] += tree[end].self.value;
  }
  for (const auto& [line, weight] : lines) {
    sink(line);
    sink(std::to_string(weight) + "\n");
  }
}

}  // namespace cofactor::tools
