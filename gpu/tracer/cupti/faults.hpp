#pragma once

#include <atomic>

namespace cofactor::gpu::tracer {

// What has gone wrong since the tracer attached. Callbacks set these, on any thread.
struct Faults {
  // The work issued around it will never be reported as finished.
  std::atomic<bool> in_kernel = false;
  // CUPTI has finalized itself, and any call would attach it again.
  std::atomic<bool> in_cupti = false;
};

}  // namespace cofactor::gpu::tracer
