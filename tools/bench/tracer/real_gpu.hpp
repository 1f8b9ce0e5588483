// A real GPU through the driver API, for the tests and the benchmark. The kernels are PTX, so that
// no compiler is needed.
#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>

#define COFACTOR_QUOTE(name) #name

// The driver's function `name`, after cuda.h has added its version suffix.
#define DRIVER(name)                                                    \
  ([] {                                                                 \
    static auto* const kFunction = reinterpret_cast<decltype(&name)>(   \
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), COFACTOR_QUOTE(name))); \
    return kFunction;                                                   \
  }())

// Calls it, and throws if it fails.
#define CHECKED(name, ...) ::cofactor::gpu::tracer::check_cuda(DRIVER(name)(__VA_ARGS__), #name)

namespace cofactor::gpu::tracer {

inline void check_cuda(int result, const char* function) {
  if (result != 0) throw std::runtime_error(function + (" gave " + std::to_string(result)));
}

inline size_t resident_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<size_t>(getpagesize());
}

class RealGpu {
 public:
  // Loads nothing, so that a test can still choose when CUDA starts.
  static const char* why_unavailable() {
    return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0 ? nullptr
                                                                                : "no GPU";
  }

  void open() {
    CUmodule module = nullptr;
    CHECKED(cuInit, 0);
    CHECKED(cuDevicePrimaryCtxRetain, &context, 0);
    use_on_this_thread();
    CHECKED(cuModuleLoadData, &module, kKernels);
    CHECKED(cuModuleGetFunction, &spin, module, "_Z4spinm");
    CHECKED(cuModuleGetFunction, &empty, module, "empty");
    CHECKED(cuModuleGetFunction, &fault, module, "fault");
    CHECKED(cuMemAlloc, &memory, kMemoryBytes);
    stream = new_stream();
  }

  void use_on_this_thread() const { CHECKED(cuCtxSetCurrent, context); }

  static CUstream new_stream() {
    CUstream created = nullptr;
    CHECKED(cuStreamCreate, &created, CU_STREAM_NON_BLOCKING);
    return created;
  }

  void launch(int times, CUstream on = nullptr) const {
    for (int i = 0; i < times; ++i) {
      CHECKED(cuLaunchKernel, empty, 1, 1, 1, 1, 1, 1, 0, on ? on : stream, nullptr, nullptr);
    }
  }

  void launch_spin(uint64_t nanoseconds) const {
    void* arguments[] = {&nanoseconds};
    CHECKED(cuLaunchKernel, spin, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
  }

  void synchronize() const { CHECKED(cuStreamSynchronize, stream); }

  // The milliseconds that the body's work takes. It queues up behind a kernel of 20 ms, so the
  // events see no gap.
  template <typename Body>
  [[nodiscard]] double time_with_events(const Body& body) const {
    CUevent begin = nullptr;
    CUevent end = nullptr;
    CHECKED(cuEventCreate, &begin, 0);
    CHECKED(cuEventCreate, &end, 0);
    launch_spin(20'000'000);
    CHECKED(cuEventRecord, begin, stream);
    body();
    CHECKED(cuEventRecord, end, stream);
    synchronize();
    float milliseconds = 0;
    CHECKED(cuEventElapsedTime, &milliseconds, begin, end);
    return milliseconds;
  }

  template <typename Body>
  static CUgraphExec capture_graph(CUstream on, const Body& body) {
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    CHECKED(cuStreamBeginCapture, on, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    body();
    CHECKED(cuStreamEndCapture, on, &graph);
    CHECKED(cuGraphInstantiateWithFlags, &executable, graph, 0);
    CHECKED(cuGraphDestroy, graph);
    return executable;
  }

  static constexpr size_t kMemoryBytes = size_t{4} << 20;
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUfunction spin = nullptr;
  CUfunction empty = nullptr;
  CUfunction fault = nullptr;
  CUdeviceptr memory = 0;

 private:
  static constexpr const char* kKernels = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry empty() { ret; }
.visible .entry fault() { trap; }
.visible .entry _Z4spinm(.param .u64 nanoseconds) {
  .reg .u64 %deadline, %now;
  .reg .pred %early;
  ld.param.u64 %deadline, [nanoseconds];
  mov.u64 %now, %globaltimer;
  add.u64 %deadline, %deadline, %now;
again:
  mov.u64 %now, %globaltimer;
  setp.lt.u64 %early, %now, %deadline;
  @%early bra again;
  ret;
}
)";
};

}  // namespace cofactor::gpu::tracer
