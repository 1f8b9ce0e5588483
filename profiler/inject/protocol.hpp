// How a profiled process finds `cofactor record`.
//
// The command starts with this library in LD_PRELOAD and the Settings in COFACTOR_INJECT. Each
// process, after every fork and exec, makes a channel, connects to the recorder's socket, sends a
// Hello with the channel's descriptor, and hangs up. It never waits for an answer and keeps no
// descriptor, so a recorder that is slow or dead cannot hold it up.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>

namespace cofactor::profiler::inject {

inline constexpr const char* kSettingsVariable = "COFACTOR_INJECT";

struct Settings {
  enum Flag : uint32_t { kWallClock = 1, kPerfEvents = 2, kCuda = 4 };

  uint64_t socket_id = 0;
  uint64_t token = 0;  // Any user can see the socket's name; this keeps their processes out.
  uint32_t rate = 0;
  uint32_t flags = 0;

  using Text = char[64];
  void print(Text& text) const {
    snprintf(text, sizeof text, "%" PRIx64 "-%" PRIx64 "-%x-%x", socket_id, token, rate, flags);
  }
  bool parse(const char* text) {
    return sscanf(text, "%" SCNx64 "-%" SCNx64 "-%x-%x", &socket_id, &token, &rate, &flags) == 4;
  }
};

// A name in the abstract namespace, which leaves no file behind.
struct SocketAddress {
  explicit SocketAddress(uint64_t id) {
    name.sun_family = AF_UNIX;
    int length = snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "cofactor-%" PRIx64, id);
    size = offsetof(sockaddr_un, sun_path) + 1 + length;
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&name); }

  sockaddr_un name{};
  socklen_t size;
};

struct Hello {
  uint64_t token = 0;
  int32_t own_pid = 0;      // As the process sees it, which names its perf map.
  int32_t forked_from = 0;  // 0 after an exec.
};

// A Hello with room for one descriptor, ready for sendmsg or recvmsg.
struct HelloMessage {
  HelloMessage() {
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    header.msg_control = control;
    header.msg_controllen = sizeof control;
  }
  HelloMessage(const HelloMessage&) = delete;
  HelloMessage& operator=(const HelloMessage&) = delete;

  Hello hello;
  iovec part{&hello, sizeof hello};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))]{};
  msghdr header{};
};

}  // namespace cofactor::profiler::inject
