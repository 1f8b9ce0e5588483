// Each thread that calls CUDA writes to a log of its own, so launching threads never contend with
// each other. The log's lock is shared only with the drain, which holds it for one swap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "gpu/tracer/agent/call_role.hpp"
#include "gpu/tracer/agent/host_event.hpp"

namespace cofactor::gpu::tracer {

class ThreadLog {
 public:
  static constexpr size_t kMaxLabelledRanges = 64;
  static constexpr size_t kMaxRangeName = 256;

  // A traced call that has been entered and not yet left.
  struct OpenCall {
    uint32_t correlation = 0;
    CallRole role = CallRole::kIgnored;
    bool built_graph_node = false;
  };

  static ThreadLog& current();

  // Calls `visit` on each log with its lock held, and frees those of threads that have ended.
  static void for_each(const std::function<void(ThreadLog&)>& visit);

  // Everything below needs this lock.
  std::mutex& mutex() { return mutex_; }

  void append(HostEvent event) {
    events_.push_back(std::move(event));
    // The drain had this memory last, on another core.
    __builtin_prefetch(events_.data() + std::min(events_.size() + 2, events_.capacity()), 1);
  }
  [[nodiscard]] bool has_events() const { return !events_.empty(); }
  void swap_events(std::vector<HostEvent>& other) { events_.swap(other); }
  std::vector<OpenCall>& open_calls() { return open_calls_; }

  // Drops all that belongs to one run of the tracer. NVTX ranges stay open.
  void reset();

  // A pushed range's key is its domain, and a started range's is its id. Both functions return the
  // number of other ranges open under the key; closing returns -1 when there is none to close.
  int open_range(uint64_t key, std::string name);
  int close_range(uint64_t key);
  const Ranges& ranges();

 private:
  struct Range {
    uint64_t key;
    std::string name;
  };
  static constexpr size_t kMaxOpenRanges = 4096;

  static void on_thread_exit(void* log);

  std::mutex mutex_;
  std::vector<HostEvent> events_;
  std::vector<OpenCall> open_calls_;
  std::vector<Range> open_ranges_;
  Ranges ranges_;  // Made from open_ranges_ when a call needs it.
  bool ended_ = false;
};

}  // namespace cofactor::gpu::tracer
