#include <fmt/core.h>

#include <cmath>

#include "tools/report/document.hpp"

namespace cofactor::tools {
namespace {

std::string json_value(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return json_string(*text);
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return std::to_string(*integer);
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag ? "true" : "false";
  const auto* real = std::get_if<double>(&cell);
  return real != nullptr && std::isfinite(*real) ? fmt::format("{:.4f}", *real) : "null";
}

void add_member(std::string& members, std::string_view key, const Cell& value) {
  if (!members.empty()) members += ", ";
  members.append("\"").append(key).append("\": ").append(json_value(value));
}

std::string json_members(const Record& record) {
  std::string members;
  for (const Field& field : record.fields) add_member(members, field.key, field.value);
  return members;
}

std::string json_array(std::vector<std::string> texts) {
  for (std::string& text : texts) text = json_string(text);
  return "[" + join(texts, ", ") + "]";
}

void write_json_table(const Table& table, const Sink& sink) {
  sink(fmt::format(",\n  \"{}\": [", table.key));
  for (const Row& row : table.rows) {
    std::string members;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (!table.columns[i].key.empty()) add_member(members, table.columns[i].key, row.cells[i]);
    }
    sink((&row == table.rows.data() ? "\n    {" : ",\n    {") + members + "}");
  }
  sink(table.rows.empty() ? "]" : "\n  ]");
}

}  // namespace

void write_json(const Document& document, const Sink& sink) {
  sink("{\n");
  for (const Record& record : document.records) {
    sink(record.key.empty() ? fmt::format("  {},\n", json_members(record))
                            : fmt::format("  \"{}\": {{{}}},\n", record.key, json_members(record)));
  }
  sink("  \"notes\": " + json_array(document.notes));
  sink(",\n  \"warnings\": " + json_array(document.warnings));
  for (const Table& table : document.tables) {
    if (!table.key.empty()) write_json_table(table, sink);
  }
  sink("\n}\n");
}

}  // namespace cofactor::tools
