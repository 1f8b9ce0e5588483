#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "profiler/agent/agent.hpp"
#include "proto/builder.hpp"

namespace cofactor::profiler {

struct RecordingOptions {
  uint32_t rate = 1000;
  proto::Clock clock = proto::Clock::kWall;
  // Stream to this file and drop what has been written. If empty, keep everything in memory.
  std::string path{};
  std::string command{};  // For the file's header; this process's own by default.
  uint64_t allocation_interval = 0;
  bool all_frames = false;  // Mark no frame as folded.
  bool include_source = true;
  bool paused = false;
  bool perf_events = true;
  // For whoever starts the GPU tracer. CUPTI's threads then work for the profiler, and are left
  // out.
  bool inside_kernels = false;
  // A streaming recording empties its tables when they pass both this size and three times what
  // one flush needs.
  size_t max_table_bytes = size_t{2} << 20;
  // Called under the collector's lock, just before the file's old contents are replaced.
  std::function<void()> before_first_write{};
};

// Who made a capture, in one recording's ids. They hold until the collector's lock is released.
struct Origin {
  proto::ThreadId thread = 0;
  proto::StackId stack = 0;
  proto::LabelId label = 0;
};

class Process;
struct Event;
struct Symbol;

// One profile in the making. A collector feeds any number of them, each at its own rate.
// While it is in a collector, touch it only under that collector's lock.
class Recording {
 public:
  // Throws proto::Error if the rate is out of range or the path cannot be written.
  explicit Recording(RecordingOptions options);
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  const RecordingOptions& options() const;
  proto::Builder& builder();

  // Turns a reading of CLOCK_MONOTONIC into the profile's time.
  int64_t time_of(int64_t monotonic_ns) const;
  // Whether the recording had started, and was neither paused nor over, at that time.
  bool covers(int64_t monotonic_ns) const;
  bool paused() const;
  void set_paused(bool paused);
  // Turns on RecordingOptions::inside_kernels, which the C API has no flag for.
  void set_inside_kernels();

  proto::ProcessId process_id(Process& process);
  // All zeros for a capture that is unknown.
  Origin origin_of(Process& process, agent::CaptureId capture);
  // For code that no CPU runs. Its source text is kept as any other's is.
  proto::FrameId frame_of(const Symbol& symbol);
  // The runtime's handle for a function, or 0.
  uint64_t handle_of(proto::FunctionId function) const;

  // Why the file is incomplete; empty if it is not.
  const std::string& error() const;

  // Writes what is new to the file. The first time, that replaces what the file held.
  void flush();
  // Leaves the file as it was, unless it has been written already.
  void discard_if_unwritten();

  // For the collector.
  void begin();
  void add(Process& process, const Event& event);
  void forget(Process& process);
  void end();
  void finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cofactor::profiler
