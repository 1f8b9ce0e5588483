// Stands in for the CUDA driver and cuBLAS, with two small GPUs. Work is done as it is queued, but
// a kernel that calls __nanosleep leaves the GPU looking busy for that long.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "blocks.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using Work = std::function<void()>;
using Graph = std::vector<Work>;

constexpr std::size_t kPageBytes = 4096;
constexpr std::size_t kTotalBytes = std::size_t{1} << 30;

struct Stream {
  Graph* captured = nullptr;
};

struct Machine {
  std::map<char*, std::size_t> allocations, registered;
  std::size_t used = 0;
  void* context = nullptr;
  int fault = 0;
  Clock::time_point busy_until;
};

Machine& machine() {
  static auto& state = *new Machine;
  return state;
}

int queue(Stream* stream, Work work) {
  const int fault = machine().fault;
  if (stream != nullptr && stream->captured != nullptr) {
    stream->captured->push_back(std::move(work));
  } else if (fault == 0) {
    work();
  }
  return fault;
}

int query(Clock::time_point done) { return Clock::now() < done ? 600 : machine().fault; }

int wait_until(Clock::time_point done) {
  std::this_thread::sleep_until(done);
  return machine().fault;
}

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

template <class T, class U>
int answer(T* place, U value) {
  *place = value;
  return 0;
}

}  // namespace

extern "C" {

int cuInit() { return 0; }
int cuGetErrorName(int, const char** name) { return answer(name, "CUDA_ERROR_EMULATED"); }
int cuGetErrorString(int, const char** text) { return answer(text, "emulated failure"); }
int cuDeviceGetCount(int* count) { return answer(count, 2); }
int cuDeviceGet(int* device, int index) { return answer(device, index); }
int cuDeviceGetName(char* name, int size) { return std::snprintf(name, size, "emulator") < 0; }

int cuDeviceGetAttribute(int* value, int which) {
  const std::map<int, int> values{
      {16, 4}, {39, 2048}, {75, 9}, {76, 0}, {97, emulator::kSharedBytes}};
  return answer(value, values.at(which));
}

int cuDevicePrimaryCtxRetain(void** context) { return answer(context, new int); }
int cuCtxGetCurrent(void** context) { return answer(context, machine().context); }
int cuCtxSetCurrent(void* context) { return answer(&machine().context, context); }
int cuCtxSynchronize() { return wait_until(machine().busy_until); }

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  *free = kTotalBytes - machine().used;
  return answer(total, kTotalBytes);
}

// An allocation starts out as junk, and ends at a page that cannot be touched.
int cuMemAlloc_v2(char** address, std::size_t bytes) {
  if (bytes > kTotalBytes - machine().used) return 2;
  const std::size_t length = round_up(bytes, kPageBytes);
  auto* pages = static_cast<char*>(mmap(nullptr, length + kPageBytes, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + length, kPageBytes, PROT_NONE);
  std::memset(pages, 0xd7, length);
  *address = pages + length - round_up(bytes, 16);
  machine().allocations[*address] = bytes;
  machine().used += bytes;
  return 0;
}

int cuMemFree_v2(char* address) {
  const std::size_t bytes = machine().allocations.extract(address).mapped();
  const std::size_t length = round_up(bytes, kPageBytes);
  machine().used -= bytes;
  return munmap(address + round_up(bytes, 16) - length, length + kPageBytes);
}

int cuMemHostRegister_v2(char* host, std::size_t bytes) {
  for (const auto& [start, length] : machine().registered) {
    if (host < start + length && start < host + bytes) return 712;
  }
  return answer(&machine().registered[host], bytes);
}
int cuMemHostUnregister(char* host) { return machine().registered.erase(host) == 1 ? 0 : 713; }
int cuMemHostGetDevicePointer_v2(void** address, void* host) { return answer(address, host); }

int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, Stream* stream) {
  return queue(stream, [=] { std::memmove(to, from, bytes); });
}
int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, Stream* stream) {
  return cuMemcpyHtoDAsync_v2(to, from, bytes, stream);
}
int cuMemsetD8Async(void* to, unsigned char value, std::size_t bytes, Stream* stream) {
  return queue(stream, [=] { std::memset(to, value, bytes); });
}

int cuModuleLoadData(void** module, const char* image) {
  char* object = nullptr;
  const long size = std::strtol(image, &object, 10);
  // The file stays open, or the loader would take the next one of that name for this.
  const int file = memfd_create("kernel", MFD_CLOEXEC);
  if (write(file, object + 1, size) != size) return 200;
  *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  return *module == nullptr ? 200 : machine().fault;
}

int cuModuleGetFunction(void** function, void* module, const char* symbol) {
  *function = dlsym(module, (std::string(symbol) + "_entry").c_str());
  return *function == nullptr ? 500 : 0;
}

int cuFuncGetAttribute(int* value, int which) {
  return answer(value, which == 0 ? 1024 : (which == 4 ? 32 : 0));
}
int cuFuncSetAttribute() { return 0; }

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int threads,
                                                std::size_t shared) {
  return answer(blocks, std::min<std::size_t>({32, 2048U / threads,
                                               (emulator::kSharedBytes + 1024) / (shared + 1024)}));
}

int cuLaunchKernel(const emulator::Entry* entry, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned, Stream* stream,
                   char** arguments) {
  std::vector<std::string> copies;
  for (const auto* size = entry->argument_sizes; *size != 0; ++size) {
    copies.emplace_back(*arguments++, *size);
  }
  return queue(stream, [=]() mutable {
    std::vector<void*> addresses;
    for (std::string& copy : copies) addresses.push_back(copy.data());
    const emulator::Outcome outcome = emulator::run_grid(
        *entry, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, addresses.data());
    if (outcome.trapped) machine().fault = 719;
    machine().busy_until = std::max(machine().busy_until, Clock::now()) +
                           std::chrono::nanoseconds(outcome.busy_nanoseconds);
  });
}

int cuStreamCreate(Stream** stream) { return answer(stream, new Stream); }
int cuStreamQuery() { return query(machine().busy_until); }
int cuStreamSynchronize() { return cuCtxSynchronize(); }
int cuStreamWaitEvent() { return 0; }

int cuEventCreate(Clock::time_point** event) { return answer(event, new Clock::time_point); }
int cuEventDestroy_v2(Clock::time_point* event) {
  delete event;
  return 0;
}
int cuEventRecord(Clock::time_point* event) {
  return answer(event, std::max(machine().busy_until, Clock::now()));
}
int cuEventQuery(Clock::time_point* event) { return query(*event); }
int cuEventSynchronize(Clock::time_point* event) { return wait_until(*event); }
int cuEventElapsedTime(float* milliseconds, Clock::time_point* start, Clock::time_point* end) {
  return answer(milliseconds, std::chrono::duration<float, std::milli>(*end - *start).count());
}

int cuStreamBeginCapture_v2(Stream* stream) { return answer(&stream->captured, new Graph); }
int cuStreamEndCapture(Stream* stream, Graph** graph) {
  *graph = stream->captured;
  return answer(&stream->captured, nullptr);
}
int cuGraphInstantiateWithFlags(Graph** executable, Graph* graph) {
  return answer(executable, new Graph(*graph));
}
int cuGraphLaunch(Graph* graph, Stream* stream) {
  for (const Work& work : *graph) queue(stream, work);
  return machine().fault;
}
int cuGraphDestroy(Graph* graph) {
  delete graph;
  return 0;
}
int cuGraphExecDestroy(Graph* graph) { return cuGraphDestroy(graph); }

int cublasCreate_v2(Stream*** handle) { return answer(handle, new Stream*); }
const char* cublasGetStatusString() { return "the emulator multiplies only floats"; }
int cublasSetMathMode() { return 0; }
int cublasSetStream_v2(Stream** handle, Stream* stream) { return answer(handle, stream); }
int cublasSetWorkspace_v2() { return 0; }

int cublasGemmStridedBatchedEx(Stream** handle, int turn_a, int turn_b, int rows, int columns,
                               int depth, const float*, const float* a, int type, int pitch_a,
                               long step_a, const float* b, int, int pitch_b, long step_b,
                               const float*, float* c, int, int pitch_c, long step_c, int count) {
  if (type != 0) return 15;
  if (pitch_a < (turn_a ? depth : rows) || pitch_b < (turn_b ? columns : depth) || pitch_c < rows) {
    return 7;
  }
  return queue(*handle, [=] {
    for (int cell = 0; cell < count * rows * columns; ++cell) {
      const int row = cell % rows, column = cell / rows % columns, batch = cell / rows / columns;
      float& sum = c[batch * step_c + column * pitch_c + row] = 0;
      for (int k = 0; k < depth; ++k) {
        sum += a[batch * step_a + (turn_a ? row * pitch_a + k : k * pitch_a + row)] *
               b[batch * step_b + (turn_b ? k * pitch_b + column : column * pitch_b + k)];
      }
    }
  });
}
}
