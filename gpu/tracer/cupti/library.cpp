#include "gpu/tracer/cupti/library.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

namespace cofactor::gpu::tracer {
namespace {

constexpr const char* kCuptiName = "libcupti.so.13";

// CUPTI fills only its newest record layouts, and they change with each minor version.
constexpr uint32_t kKnownRelease = 1300;

std::vector<std::string> cupti_candidates() {
  std::vector<std::string> paths = {kCuptiName};
  const std::initializer_list<const char*> roots = {std::getenv("CUDA_HOME"),
                                                    std::getenv("CUDA_PATH"),
                                                    "/usr/local/cuda-13.0", "/usr/local/cuda"};
  for (const char* root : roots) {
    if (root == nullptr) continue;
    for (const char* folder : {"/lib64/", "/extras/CUPTI/lib64/", "/lib/"}) {
      paths.push_back(std::string(root) + folder + kCuptiName);
    }
  }
  return paths;
}

// A copy that the program has loaded wins, since dlopen matches it by name.
void* open_cupti_library() {
  if (const char* chosen = std::getenv("COFACTOR_CUPTI")) {
    if (void* library = dlopen(chosen, RTLD_NOW)) return library;
    throw CuptiUnusable(std::string("COFACTOR_CUPTI cannot be opened: ") + dlerror());
  }
  for (const std::string& path : cupti_candidates()) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;
  }
  throw CuptiUnusable(std::string(kCuptiName) +
                      " was not found; install CUPTI 13.0 or set COFACTOR_CUPTI to its path");
}

template <typename Function>
void bind_cupti(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) throw CuptiUnusable(std::string("CUPTI has no function ") + name);
}

}  // namespace

Cupti Cupti::open() {
  void* library = open_cupti_library();
  decltype(&cuptiGetVersion) get_version = nullptr;
  bind_cupti(library, "cuptiGetVersion", get_version);
  uint32_t version = 0;
  get_version(&version);
  if (version / 100 != kKnownRelease) {
    throw CuptiUnusable("CUPTI's API version " + std::to_string(version) +
                        " is not one we know; set COFACTOR_CUPTI to the path of CUPTI 13.0");
  }
  Cupti cupti;
#define COFACTOR_BIND(member, symbol) bind_cupti(library, #symbol, cupti.member);
  COFACTOR_CUPTI_FUNCTIONS(COFACTOR_BIND)
#undef COFACTOR_BIND
  return cupti;
}

void Cupti::check(CUptiResult result, const char* action) const {
  if (result == CUPTI_SUCCESS) return;
  const char* reason = "an unknown error";
  result_string(result, &reason);
  throw CuptiUnusable(std::string("CUPTI could not ") + action + ": " + reason);
}

void* loaded_driver_function(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return driver != nullptr ? dlsym(driver, name) : nullptr;
}

}  // namespace cofactor::gpu::tracer
