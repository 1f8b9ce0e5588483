#include "gpu/tracer/cupti/counter_claim.hpp"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <mutex>
#include <string>

#include "gpu/tracer/cupti/library.hpp"
#include "profiler/symbols/bytes.hpp"

namespace cofactor::gpu::tracer {
namespace {

constexpr size_t kMostGpus = 64;
// The sockets of this process's claims, each as its number plus 1; 0 is a free entry. A forked
// child closes them, or a claim would last as long as the workers of a data loader do.
std::array<std::atomic<int>, kMostGpus> open_sockets{};

void replace_entry(int before, int after) {
  for (std::atomic<int>& entry : open_sockets) {
    if (int expected = before; entry.compare_exchange_strong(expected, after)) return;
  }
}

void close_sockets_in_child() {
  for (std::atomic<int>& entry : open_sockets) {
    if (const int held = entry.exchange(0); held != 0) close(held - 1);
  }
}

}  // namespace

// The claim is a socket's name in the abstract namespace, which ends with its process. Nothing
// listens on it.
CounterClaim::CounterClaim() {
  const auto get_device = reinterpret_cast<int (*)(int*)>(loaded_driver_function("cuCtxGetDevice"));
  const auto get_uuid =
      reinterpret_cast<int (*)(char*, int)>(loaded_driver_function("cuDeviceGetUuid"));
  int device = 0;
  std::array<char, 16> uuid{};
  if (get_device == nullptr || get_uuid == nullptr || get_device(&device) != 0 ||
      get_uuid(uuid.data(), device) != 0) {
    return;
  }
  const std::string name = "cofactor-counters-" + profiler::to_hex({uuid.data(), uuid.size()});
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  name.copy(address.sun_path + 1, name.size());
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, close_sockets_in_child); });
  socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  replace_entry(0, socket_ + 1);
  is_held_by_another_ = bind(socket_, reinterpret_cast<const sockaddr*>(&address),
                             offsetof(sockaddr_un, sun_path) + 1 + name.size()) != 0 &&
                        errno == EADDRINUSE;
}

CounterClaim::~CounterClaim() {
  if (socket_ < 0) return;
  replace_entry(socket_ + 1, 0);
  close(socket_);
}

}  // namespace cofactor::gpu::tracer
