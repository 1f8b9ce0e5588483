#include "gpu/driver/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <vector>

#include "gpu/driver/error.hpp"

namespace cofactor::gpu {
namespace {

// The empty prefix leaves the search to the loader.
std::vector<std::string> library_prefixes() {
  std::vector<std::string> prefixes{""};
  for (const std::string& root :
       {environment("CUDA_HOME"), environment("CUDA_PATH"), std::string("/usr/local/cuda")}) {
    if (root.empty()) continue;
    for (const char* folder : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"}) {
      prefixes.push_back(root + folder);
    }
  }
  return prefixes;
}

}  // namespace

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

SharedLibrary::SharedLibrary(const char* purpose, const char* variable,
                             std::initializer_list<const char*> names) {
  std::vector<std::string> candidates;
  if (std::string chosen = environment(variable); !chosen.empty()) {
    candidates.push_back(std::move(chosen));
  } else {
    for (const std::string& prefix : library_prefixes()) {
      for (const char* name : names) candidates.push_back(prefix + name);
    }
  }
  std::string first_failure;
  for (const std::string& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (first_failure.empty()) first_failure = dlerror();
  }
  fail(ErrorKind::kNoSuchDevice,
       "no GPU can be used: {} was not found ({}). Install it, or set {} to its path", purpose,
       first_failure, variable);
}

void* SharedLibrary::find(const char* symbol) const { return dlsym(handle_, symbol); }

void* SharedLibrary::require(const char* symbol) const {
  void* address = find(symbol);
  if (address == nullptr) {
    fail(ErrorKind::kNoSuchDevice, "no GPU can be used: {} has no {}; CUDA 12 or later is needed",
         path(), symbol);
  }
  return address;
}

std::string SharedLibrary::path() const {
  link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

}  // namespace cofactor::gpu
