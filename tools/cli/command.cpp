#include "tools/cli/command.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace cofactor::tools {
namespace {

[[noreturn]] void refuse_value(std::string_view name, const std::string& value,
                               const char* wanted) {
  throw UsageError(std::string(name) + " takes " + wanted + ", not '" + value + "'");
}

// Takes a number that is not negative off the front of `text`.
template <typename Number>
std::optional<Number> take_number(std::string_view& text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || text.starts_with('-') || !std::isfinite(number)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

}  // namespace

std::vector<std::string> Arguments::all(std::string_view name) const {
  return has(name) ? values.find(name)->second : std::vector<std::string>();
}

std::string Arguments::text(std::string_view name, std::string_view otherwise) const {
  return has(name) ? values.find(name)->second.back() : std::string(otherwise);
}

std::optional<std::uint32_t> Arguments::count(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  const std::string value = text(name);
  std::string_view rest = value;
  const auto number = take_number<std::uint32_t>(rest);
  if (!number || !rest.empty() || *number == 0) {
    refuse_value(name, value, "a whole number from 1 to 4294967295");
  }
  return number;
}

std::optional<double> Arguments::percentage(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  const std::string value = text(name);
  std::string_view rest = value;
  const auto number = take_number<double>(rest);
  if (!number || (!rest.empty() && rest != "%"))
    refuse_value(name, value, "a percentage, such as 2.5");
  return number;
}

std::optional<std::int64_t> Arguments::time_ns(std::string_view name) const {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array<Unit, 9> kUnits{{{"", 1e9},
                                        {"ns", 1},
                                        {"us", 1e3},
                                        {"µs", 1e3},
                                        {"ms", 1e6},
                                        {"s", 1e9},
                                        {"m", 6e10},
                                        {"min", 6e10},
                                        {"h", 3.6e12}}};
  if (!has(name)) return std::nullopt;
  const std::string value = text(name);
  std::string_view rest = value;
  const auto number = take_number<double>(rest);
  const auto* unit =
      std::find_if(kUnits.begin(), kUnits.end(), [&](Unit u) { return u.first == rest; });
  if (!number || unit == kUnits.end() || *number * unit->second > 1e18) {
    refuse_value(name, value, "a time since the start, such as 1.5s or 200ms");
  }
  return std::llround(*number * unit->second);
}

std::vector<Command> all_commands() {
  return {record_command(), report_command(), view_command(),      export_command(),
          diff_command(),   merge_command(),  completion_command()};
}

}  // namespace cofactor::tools
