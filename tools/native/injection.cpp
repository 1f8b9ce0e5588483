#include "tools/native/injection.hpp"

#include <dlfcn.h>
#include <fcntl.h>

#include <filesystem>
#include <random>

#include "tools/native/executable.hpp"

namespace cofactor::tools {
namespace {

using profiler::inject::Settings;

// Beside the command in a build folder, or in the library folder of an installation.
std::string find_library_to_inject() {
  constexpr const char* kName = "libcofactor-inject.so";
  auto bin = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  auto installed = (bin / COFACTOR_LIBRARY_DIR_FROM_BIN).lexically_normal();
  for (const auto& folder : {bin, installed}) {
    if (access((folder / kName).c_str(), R_OK) == 0) return folder / kName;
  }
  throw CommandError(CommandError::kCannotProfile, std::string("cannot profile a command: ") +
                                                       kName + " is in neither " + bin.string() +
                                                       " nor " + installed.string());
}

bool has_cuda_driver() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (driver != nullptr) dlclose(driver);
  return driver != nullptr;
}

}  // namespace

Injection::Injection(const profiler::RecordingOptions& options)
    : library_(find_library_to_inject()) {
  std::random_device device;
  std::uniform_int_distribution<uint64_t> any;
  settings_ = {.socket_id = any(device), .token = any(device), .rate = options.rate};
  if (options.clock == proto::Clock::kWall) settings_.flags |= Settings::kWallClock;
  if (options.perf_events) settings_.flags |= Settings::kPerfEvents;
  if (has_cuda_driver()) settings_.flags |= Settings::kCuda;

  // LD_PRELOAD has no way to quote these.
  if (library_.find_first_of(" :$") != std::string::npos) {
    open_library_ = Descriptor(open(library_.c_str(), O_RDONLY | O_CLOEXEC));
    library_ = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(open_library_.get());
  }
}

std::vector<std::string> Injection::environment() const {
  const std::string settings_prefix = std::string(profiler::inject::kSettingsVariable) + "=";
  const std::string preload_prefix = "LD_PRELOAD=";
  std::vector<std::string> entries;
  bool has_preload = false;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    std::string entry = *variable;
    if (entry.starts_with(preload_prefix)) {
      entry.insert(preload_prefix.size(), library_ + ":");
      has_preload = true;
    }
    if (!entry.starts_with(settings_prefix)) entries.push_back(std::move(entry));
  }
  if (!has_preload) entries.push_back(preload_prefix + library_);
  Settings::Text text;
  settings_.print(text);
  entries.push_back(settings_prefix + text);
  return entries;
}

}  // namespace cofactor::tools
