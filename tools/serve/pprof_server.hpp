// Serves profiles over HTTP, as Go's net/http/pprof does.
//
// One thread serves all clients with non-blocking sockets. It holds none of the profiler's locks
// while it waits for a client, so a slow one costs the program nothing.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "proto/profile.hpp"
#include "tools/serve/endpoint.hpp"

namespace cofactor::tools {

// A recording made for one request. Destroying it ends the recording too.
class Window {
 public:
  virtual ~Window() = default;
  virtual const proto::Profile& finish() = 0;
};

// Starts a recording, on the server's thread. What it throws is sent to the client.
using OpenWindow = std::function<std::unique_ptr<Window>()>;

struct ServerLimits {
  size_t windows = 4;
  size_t connections = 32;
  std::chrono::milliseconds to_send_request{5'000};
  std::chrono::milliseconds to_take_reply{30'000};
};

class PprofServer {
 public:
  // Throws std::runtime_error if the endpoint cannot be bound.
  PprofServer(const Endpoint& endpoint, OpenWindow open_window, ServerLimits limits = {});
  // Answers the requests in progress with what they have so far, giving them a second to take it.
  ~PprofServer();
  PprofServer(const PprofServer&) = delete;
  PprofServer& operator=(const PprofServer&) = delete;

  uint16_t port() const;
  std::string url() const;  // Of the CPU profile.

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace cofactor::tools
