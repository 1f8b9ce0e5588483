// Stands for this folder in a build without the CUDA toolkit.
#include "gpu/tracer/cupti/attachment.hpp"

namespace cofactor::gpu::tracer {

std::optional<std::string> attach_cupti(const Host& /*host*/) {
  return "Cofactor was built without the CUDA toolkit";
}

Batch collect_from_cupti(std::chrono::milliseconds /*patience*/) { return {}; }

Batch detach_cupti(std::chrono::milliseconds /*patience*/, bool /*process_is_exiting*/) {
  return {};
}

int connect_nvtx(const void* (* /*get_export_table*/)(uint32_t)) { return 0; }

}  // namespace cofactor::gpu::tracer
