#include "profiler/inject/process.hpp"

#include <sys/resource.h>
#include <sys/socket.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "profiler/agent/agent.hpp"
#include "profiler/agent/channel.hpp"
#include "profiler/inject/environment.hpp"
#include "profiler/inject/libc.hpp"
#include "profiler/inject/protocol.hpp"
#include "profiler/inject/signals.hpp"

namespace cofactor::profiler::inject {
namespace {

Settings settings;
Channel* channel = nullptr;
pid_t profiled_pid = 0;
std::atomic<void (*)()> exit_flush{nullptr};

bool send_channel(int channel_file, pid_t forked_from) {
  HelloMessage message;
  message.hello = {.token = settings.token, .own_pid = getpid(), .forked_from = forked_from};
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof channel_file);
  memcpy(CMSG_DATA(rights), &channel_file, sizeof channel_file);

  int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (connection < 0) return false;
  SocketAddress address(settings.socket_id);
  bool sent = connect(connection, address.get(), address.size) == 0 &&
              sendmsg(connection, &message.header, MSG_NOSIGNAL) > 0;
  close(connection);
  return sent;
}

Channel* open_channel(pid_t forked_from) {
  // A channel counts as a file, and passing the limit on their size would kill the program.
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < sizeof(Channel))
    return nullptr;
  int file = create_channel_file();
  if (file < 0) return nullptr;
  Channel* opened = map_channel(file);
  if (opened != nullptr && !send_channel(file, forked_from)) {
    unmap_channel(opened);
    opened = nullptr;
  }
  close(file);
  return opened;
}

// If any step fails the program just runs, and the recorder reports the time that it missed.
void start_sampling(pid_t forked_from) {
  channel = open_channel(forked_from);
  if (channel == nullptr) return;
  profiled_pid = getpid();
  share_sample_signal();
  agent::start(*channel, {.rate = settings.rate,
                          .wall_clock = (settings.flags & Settings::kWallClock) != 0,
                          .perf_events = (settings.flags & Settings::kPerfEvents) != 0,
                          .find_threads = false,
                          .all_threads_own = true});
}

void restart_in_child() {
  if (channel == nullptr) return;
  int saved_errno = errno;
  agent::reset_after_fork();
  unmap_channel(channel);
  exit_flush = nullptr;
  start_sampling(profiled_pid);
  errno = saved_errno;
}

void stop_sampling() {
  if (!is_profiled_process()) return;
  if (auto* flush = exit_flush.exchange(nullptr)) flush();
  agent::stop();
}

__attribute__((constructor)) void on_load() { start_process(); }

__attribute__((destructor)) void on_unload() { stop_sampling(); }

}  // namespace

void start_process() {
  static std::atomic<bool> started;
  if (started.exchange(true)) return;
  int saved_errno = errno;
  libc();
  if (take_settings_from_environment(settings)) {
    start_sampling(0);
    pthread_atfork(nullptr, nullptr, restart_in_child);
  }
  errno = saved_errno;
}

bool is_profiled_process() { return channel != nullptr && profiled_pid == getpid(); }

void before_stop(void (*flush)()) { exit_flush = flush; }

}  // namespace cofactor::profiler::inject

extern "C" {

void _exit(int status) {
  cofactor::profiler::inject::stop_sampling();
  cofactor::profiler::inject::libc()._exit(status);
  __builtin_unreachable();
}

void _Exit(int status) noexcept __attribute__((alias("_exit")));

// A program built with AddressSanitizer otherwise refuses to start beside a preloaded library.
const char* __asan_default_options() { return "verify_asan_link_order=0"; }

}  // extern "C"
