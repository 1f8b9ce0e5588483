#pragma once

#include <stdexcept>
#include <string>

namespace cofactor::tools {

// Why a command was not run, with the exit status that a shell or `env` would give.
class CommandError : public std::runtime_error {
 public:
  enum Status { kCannotProfile = 125, kCannotRun = 126, kNotFound = 127 };
  CommandError(Status status, const std::string& message)
      : std::runtime_error(message), status(status) {}
  Status status;
};

// The file that a shell would run for `name`.
std::string find_executable(const std::string& name);

// Throws unless the dynamic loader will put a library into this program, or into the interpreter
// of this script.
void check_injectable(const std::string& path);

}  // namespace cofactor::tools
