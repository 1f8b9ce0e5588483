// Libraries that a profile knows by their file names.
#pragma once

#include <string_view>

namespace cofactor::proto {

// A library that was loaded from memory has the name that was given to memfd_create.
inline std::string_view library_name(std::string_view module) {
  constexpr std::string_view kInMemory = "memfd:";
  module.remove_prefix(module.rfind('/') + 1);
  if (module.starts_with(kInMemory)) module.remove_prefix(kInMemory.size());
  return module;
}

// libnvperf_host counts too: CUPTI reads the GPU's counters through it.
inline bool is_cupti(std::string_view module) {
  const std::string_view name = library_name(module);
  return name.starts_with("libcupti") || name.starts_with("libnvperf_host");
}

}  // namespace cofactor::proto
