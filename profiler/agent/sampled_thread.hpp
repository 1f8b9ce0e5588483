// One thread's clocks, ring and accounts.
//
// A sample's weight comes from the thread's own clocks, never from counting signals. Each account
// is a reading up to which time has been charged; whoever advances it, the handler or the watcher,
// must send a record for the difference. So the totals equal the kernel's.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "profiler/agent/agent.hpp"
#include "profiler/agent/clocks.hpp"
#include "profiler/agent/stack.hpp"

namespace cofactor::profiler::agent {

class Account {
 public:
  void open_at(int64_t reading) { charged_.store(reading); }
  int64_t charged() const { return charged_.load(); }
  int64_t owed(int64_t reading) const { return reading - charged(); }

  // Takes what is owed at `reading`, up to `most`, and gives how much that was.
  int64_t take(int64_t reading, int64_t most = INT64_MAX) {
    int64_t charged = charged_.load();
    int64_t amount = 0;
    do {
      amount = reading - charged < most ? reading - charged : most;
      if (amount <= 0) return 0;
    } while (!charged_.compare_exchange_weak(charged, charged + amount));
    return amount;
  }

 private:
  std::atomic<int64_t> charged_ = 0;
};

// Writes a thread's stacks to its ring, each as its difference from the one before.
class RingWriter {
 public:
  bool open(Channel& channel, uint32_t index);
  void close();

  StackBuffer& buffer() { return buffers_[current_]; }
  // Sends the finished record in buffer(). If there is no room, it is counted as lost, and its time
  // is sent later without a stack.
  void send();
  // Charges more time to the latest stack sent. Gives false if there is none.
  bool repeat_last_sample(int64_t cpu_ns, int64_t wait_ns);
  // Gives the lost time that is still unsent.
  int64_t take_lost_cpu() { return std::exchange(lost_cpu_, 0); }

 private:
  bool push(const Record& record);

  Channel* channel_ = nullptr;
  uint32_t index_ = 0;
  StackBuffer* buffers_ = nullptr;  // Two: this stack and the one before.
  uint32_t current_ = 0;
  uint32_t previous_depth_ = 0;
  int64_t lost_cpu_ = 0;
  int64_t lost_wait_ = 0;
};

// How far the watcher has got with waiting time that it did not see happen.
enum class WaitSearch : uint8_t { kNone, kWanted, kGivenUp };

struct SampledThread {
  int tid = 0;
  uint32_t index = 0;
  std::atomic<bool> own = false;
  std::atomic<bool> excluded = false;
  std::atomic<uint64_t> name[2] = {};

  int64_t first_cpu = 0;
  Account cpu;
  Account idle;  // Reads the wall clock less the CPU clock.
  std::atomic<int64_t> cpu_at_last_signal = 0;

  PerfSignal task_clock;
  TimerSignal cpu_timer;
  // Wakes the watcher when samples stop coming, which is the sign of a wait.
  TimerSignal deadline;
  // Added to the deadline. It grows with each false alarm, as on a busy machine, and then decays.
  std::atomic<int64_t> deadline_slack = 0;
  std::atomic<int64_t> last_waited_at = 0;
  std::atomic<bool> in_wait = false;
  std::atomic<WaitSearch> wait_search = WaitSearch::kNone;

  // The handler's, and that of whoever ends the thread.
  RingWriter writer;
  int64_t period_ns = 0;  // A little off the one asked for, so as not to lock onto periodic work.
  bool first_period = false;
  uint32_t signals_to_skip = 0;
  uint32_t signals_skipped = 0;
  uint32_t ticks_since_system_call = UINT32_MAX;
  uint32_t sample_count = 0;
  int64_t cpu_at_last_perf_signal = 0;
  int64_t idle_at_last_check = 0;
  int64_t deadline_moved_at = 0;
  long page_faults = 0;
  long voluntary_switches = -1;

  // Under the table's lock.
  ThreadMarks* marks = nullptr;  // Known only if the thread has called us.
  const void* start_routine = nullptr;
  PerfSignal births;
  Record last_wait{};  // Ready to be sent again, unless its `thread` is 0.
  int64_t wait_seen_at = 0;
  int64_t cpu_at_wait = 0;
  int64_t next_look = 0;
  int looks_left = 0;

  void set_name(const char (&text)[16]);
  // Fills in who the record is about.
  void sign(Record& record) const;
};

}  // namespace cofactor::profiler::agent
