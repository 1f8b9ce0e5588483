#include "gpu/tracer/hook/cuda_watch.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>

#include "gpu/tracer/cupti/attachment.hpp"

extern "C" const char cofactor_cuda_hook_image;
extern "C" const size_t cofactor_cuda_hook_size;

namespace cofactor::gpu::tracer {
namespace {

constexpr const char* kHookName = "libcofactor-cuda-hook.so";
constexpr const char* kCudaVariable = "CUDA_INJECTION64_PATH";
constexpr const char* kNvtxVariable = "NVTX_INJECTION64_PATH";

std::mutex watch_mutex;
Tracer* watched_tracer = nullptr;
bool nvtx_variable_stays = false;

void stop_watched_tracer_at_exit() {
  static const pid_t owner = getpid();
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (getpid() != owner) return;
    const std::lock_guard lock(watch_mutex);
    if (watched_tracer != nullptr) watched_tracer->stop(true);
  });
}

void attach_watched_tracer() noexcept {
  const std::lock_guard lock(watch_mutex);
  if (watched_tracer == nullptr) return;
  watched_tracer->attach();
  // Registered after CUPTI was loaded, so it runs before CUPTI's and the driver's destructors.
  stop_watched_tracer_at_exit();
}

template <typename Function>
void set_hook_pointer(void* hook, const char* name, Function* function) {
  *static_cast<Function**>(dlsym(hook, name)) = function;
}

// The descriptor stays open, since symbolizers open a library by its path.
bool load_hook() {
  const int file = memfd_create(kHookName, MFD_CLOEXEC);
  if (file < 0) return false;
  const ssize_t written = write(file, &cofactor_cuda_hook_image, cofactor_cuda_hook_size);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  void* hook = written == static_cast<ssize_t>(cofactor_cuda_hook_size)
                   ? dlopen(path.c_str(), RTLD_NOW | RTLD_NODELETE)
                   : nullptr;
  if (hook == nullptr || dlsym(hook, "cofactor_on_cuda_start") == nullptr) {
    close(file);
    return false;
  }
  set_hook_pointer(hook, "cofactor_on_cuda_start", attach_watched_tracer);
  set_hook_pointer(hook, "cofactor_on_nvtx_start", connect_nvtx);
  return true;
}

// Returns whether the variable now names the hook. Another tool's value is left alone.
bool point_at_hook(const char* variable) {
  static const bool loaded = load_hook();
  if (!loaded) return false;
  setenv(variable, kHookName, 0);
  const char* value = std::getenv(variable);
  return value != nullptr && std::string_view(value) == kHookName;
}

}  // namespace

bool cuda_driver_is_loaded() {
  const auto is_driver = [](dl_phdr_info* module, size_t, void*) {
    const std::string_view path = module->dlpi_name;
    return path.substr(path.rfind('/') + 1).starts_with("libcuda.so") ? 1 : 0;
  };
  return dl_iterate_phdr(is_driver, nullptr) != 0;
}

CudaWatch::CudaWatch(Tracer& tracer) : tracer_(tracer) {
  {
    const std::lock_guard lock(watch_mutex);
    watched_tracer = &tracer;
  }
  set_nvtx_variable_ = point_at_hook(kNvtxVariable);
  if (!cuda_driver_is_loaded()) effective_ = set_cuda_variable_ = point_at_hook(kCudaVariable);
  if (cuda_driver_is_loaded()) attach_watched_tracer();
}

CudaWatch::~CudaWatch() {
  const std::lock_guard lock(watch_mutex);
  if (watched_tracer == &tracer_) watched_tracer = nullptr;
  if (set_cuda_variable_) unsetenv(kCudaVariable);
  if (set_nvtx_variable_ && !nvtx_variable_stays) unsetenv(kNvtxVariable);
}

void listen_for_nvtx() {
  const bool pointed = point_at_hook(kNvtxVariable);
  const std::lock_guard lock(watch_mutex);
  nvtx_variable_stays = pointed;
}

}  // namespace cofactor::gpu::tracer
