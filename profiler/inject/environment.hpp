// The program sees the environment that it was given. The two variables that load this library are
// taken out at its start, and put back for each program that it runs, even with an empty one.
#pragma once

#include <cstddef>

#include "profiler/inject/protocol.hpp"

namespace cofactor::profiler::inject {

// Gives false if the process is not being recorded.
bool take_settings_from_environment(Settings& settings);

// The bytes that child_environment needs. Neither allocates, so both are safe after vfork.
size_t child_environment_size(char* const* environment);
char* const* child_environment(char* const* environment, void* space);

// A shell command, from malloc, that runs `command` in a profiled shell; null if none is needed.
char* child_shell_command(const char* command);

}  // namespace cofactor::profiler::inject
