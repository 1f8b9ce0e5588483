// Every way in which libc starts another program, so that the profile follows it.
#include <alloca.h>

#include <cerrno>
#include <cstdarg>

#include "profiler/inject/environment.hpp"
#include "profiler/inject/libc.hpp"
#include "profiler/inject/signals.hpp"

namespace cofactor::profiler::inject {
namespace {

// Calls `start` with the arguments and then the child's environment.
template <typename Start, typename... Arguments>
int start_child(char* const* environment, Start start, Arguments... arguments) {
  ProgramSignalMask mask;
  void* space = alloca(child_environment_size(environment));
  return start(arguments..., child_environment(environment, space));
}

// The execl family: the arguments end with a null, which execle's environment follows.
int exec_list(decltype(&execve) start, const char* path, const char* first, va_list rest,
              bool environment_follows) {
  size_t count = 1;
  va_list counting;
  va_copy(counting, rest);
  for (const char* next = first; next != nullptr; next = va_arg(counting, const char*)) ++count;
  va_end(counting);

  auto* arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (size_t i = 1; i < count; ++i) arguments[i] = va_arg(rest, char*);
  return start_child(environment_follows ? va_arg(rest, char**) : environ, start, path, arguments);
}

// system and popen take no environment, and changing `environ` would race with other threads.
template <typename Run, typename... Arguments>
auto run_in_shell(Run run, const char* command, Arguments... arguments) {
  char* profiled = child_shell_command(command);
  auto result = run(profiled != nullptr ? profiled : command, arguments...);
  free(profiled);
  return result;
}

}  // namespace
}  // namespace cofactor::profiler::inject

extern "C" {

using cofactor::profiler::inject::exec_list;
using cofactor::profiler::inject::libc;
using cofactor::profiler::inject::run_in_shell;
using cofactor::profiler::inject::start_child;

int execve(const char* path, char* const* arguments, char* const* environment) noexcept {
  return start_child(environment, libc().execve, path, arguments);
}

int execv(const char* path, char* const* arguments) noexcept {
  return start_child(environ, libc().execve, path, arguments);
}

int execvpe(const char* file, char* const* arguments, char* const* environment) noexcept {
  return start_child(environment, libc().execvpe, file, arguments);
}

int execvp(const char* file, char* const* arguments) noexcept {
  return start_child(environ, libc().execvpe, file, arguments);
}

int fexecve(int file, char* const* arguments, char* const* environment) noexcept {
  return start_child(environment, libc().fexecve, file, arguments);
}

int execveat(int folder, const char* path, char* const* arguments, char* const* environment,
             int flags) noexcept {
  return start_child(environment, [&](char* const* profiled) {
    return libc().execveat(folder, path, arguments, profiled, flags);
  });
}

#define COFACTOR_EXEC_LIST(name, start, environment_follows)                      \
  int name(const char* path, const char* first, ...) noexcept {                   \
    va_list rest;                                                                 \
    va_start(rest, first);                                                        \
    int result = exec_list(libc().start, path, first, rest, environment_follows); \
    va_end(rest);                                                                 \
    return result;                                                                \
  }
COFACTOR_EXEC_LIST(execl, execve, false)
COFACTOR_EXEC_LIST(execle, execve, true)
COFACTOR_EXEC_LIST(execlp, execvpe, false)
#undef COFACTOR_EXEC_LIST

int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* arguments,
                char* const* environment) {
  return start_child(environment, libc().posix_spawn, pid, path, actions, attributes, arguments);
}

int posix_spawnp(pid_t* pid, const char* file, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* arguments,
                 char* const* environment) {
  return start_child(environment, libc().posix_spawnp, pid, file, actions, attributes, arguments);
}

int system(const char* command) { return run_in_shell(libc().system, command); }

FILE* popen(const char* command, const char* mode) {
  return run_in_shell(libc().popen, command, mode);
}

}  // extern "C"
