#include "gpu/driver/driver.hpp"

#include <algorithm>
#include <array>

#include "gpu/driver/shared_library.hpp"

namespace cofactor::gpu::cu {
namespace {

// Illegal address, timeout, failed assertion, and the hardware's exceptions.
constexpr std::array kFaults{700, 702, 710, 714, 715, 716, 717, 718, 719};

std::string describe_result(const Driver& api, Result result) {
  const char* name = nullptr;
  const char* text = nullptr;
  if (api.error_name(result, &name) != kSuccess || api.error_string(result, &text) != kSuccess) {
    return fmt::format("CUDA error {}", result);
  }
  return fmt::format("{} ({})", text, name);
}

Driver open_driver() {
  const SharedLibrary library("the NVIDIA driver", "COFACTOR_CUDA_DRIVER", {"libcuda.so.1"});
  Driver api;
#define COFACTOR_BIND(member, symbol, ...) library.bind(api.member, #symbol);
  COFACTOR_CUDA_DRIVER_FUNCTIONS(COFACTOR_BIND)
#undef COFACTOR_BIND
  if (const Result result = api.init(0); result != kSuccess) {
    fail(ErrorKind::kNoSuchDevice, "no GPU can be used: the NVIDIA driver reports: {}",
         describe_result(api, result));
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = open_driver();
  return api;
}

void throw_result(Result result, ErrorKind kind, const char* doing) {
  const std::string cause = describe_result(driver(), result);
  if (std::find(kFaults.begin(), kFaults.end(), result) != kFaults.end()) {
    fail(ErrorKind::kKernelFault,
         "a kernel faulted: {}, seen while {}. This process cannot use the GPU again", cause,
         doing);
  }
  fail(result == kOutOfMemory ? ErrorKind::kOutOfMemory : kind, "{} failed: {}", doing, cause);
}

}  // namespace cofactor::gpu::cu
