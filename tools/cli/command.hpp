// A subcommand is described as data, from which come its parser, its --help and its completion.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cofactor::tools {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitRegression = 3;

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Occurs : std::uint8_t { kOptional, kRequired, kAnyNumber, kOneOrMore };

struct Option {
  std::string name;   // "--output", or "FILE" for a positional argument.
  std::string value;  // What the value is called; empty for a flag. "FILE" completes as a path.
  std::string help;
  Occurs occurs = Occurs::kOptional;
  std::vector<std::string> choices{};
  std::string short_name{};

  bool positional() const { return !name.starts_with('-'); }
};

// What was given, by the name of the option.
class Arguments {
 public:
  std::map<std::string, std::vector<std::string>, std::less<>> values;
  std::vector<std::string> program;  // The words after the options, if the command takes them.

  bool has(std::string_view name) const { return values.contains(name); }
  std::vector<std::string> all(std::string_view name) const;
  std::string text(std::string_view name, std::string_view otherwise = "") const;
  // These throw UsageError for a value of the wrong form.
  std::optional<std::uint32_t> count(std::string_view name) const;
  std::optional<double> percentage(std::string_view name) const;
  std::optional<std::int64_t> time_ns(std::string_view name) const;
};

struct Command {
  std::string name;
  std::string summary;
  std::string details{};  // Ends the --help.
  std::vector<Option> options{};
  int (*run)(const Arguments&) = nullptr;
  // The options end at the first word that is not one, or at "--".
  bool takes_program = false;
};

// Returns the exit status, having printed any error.
int run_command(const Command& command, std::vector<std::string> arguments);

// Each is in a file of its own.
Command record_command();
Command report_command();
Command view_command();
Command export_command();
Command diff_command();
Command merge_command();
Command completion_command();

std::vector<Command> all_commands();

}  // namespace cofactor::tools
