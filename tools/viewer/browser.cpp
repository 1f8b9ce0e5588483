#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "tools/viewer/page.hpp"

namespace cofactor::viewer {
namespace {

// An opener exits at once, and a browser runs on: one that has lasted this long has started.
constexpr auto kStartTime = std::chrono::seconds(1);
constexpr auto kPollTime = std::chrono::milliseconds(10);

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Splits a command at its spaces, and puts the path in place of %s or else at the end. No shell
// ever sees the path.
std::vector<std::string> arguments_of(const std::string& command, const std::string& path) {
  std::vector<std::string> arguments;
  bool placed = false;
  std::istringstream words(command);
  for (std::string word; words >> word;) {
    if (const std::size_t at = word.find("%s"); at != std::string::npos) {
      word.replace(at, 2, path);
      placed = true;
    }
    arguments.push_back(word);
  }
  if (!arguments.empty() && !placed) arguments.push_back(path);
  return arguments;
}

// Starts a program silently and in its own session, so that it outlives the terminal.
pid_t spawn_detached(std::vector<std::string> arguments) {
  if (arguments.empty()) return -1;
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t child = -1;
  const int error = posix_spawnp(&child, argv[0], &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error == 0 ? child : -1;
}

bool starts(const std::string& command, const std::string& path) {
  const pid_t child = spawn_detached(arguments_of(command, path));
  if (child < 0) return false;
  const auto deadline = std::chrono::steady_clock::now() + kStartTime;
  while (std::chrono::steady_clock::now() < deadline) {
    int status = 0;
    if (waitpid(child, &status, WNOHANG) != 0) return WIFEXITED(status) && WEXITSTATUS(status) == 0;
    std::this_thread::sleep_for(kPollTime);
  }
  return true;
}

}  // namespace

bool open_in_browser(const std::string& path) {
  if (environment("DISPLAY").empty() && environment("WAYLAND_DISPLAY").empty()) return false;
  // An absolute path cannot be taken for an option or a web address.
  const std::string absolute = std::filesystem::absolute(path);
  std::istringstream commands(environment("BROWSER") + ":xdg-open:sensible-browser");
  for (std::string command; std::getline(commands, command, ':');) {
    if (starts(command, absolute)) return true;
  }
  return false;
}

}  // namespace cofactor::viewer
