#pragma once

#include <atomic>
#include <cstdint>

#include "profiler/agent/state.hpp"

namespace cofactor::profiler::agent {

// The threads that are being sampled. Hold `mutex` for all but find_self.
class ThreadTable {
 public:
  Mutex mutex;

  // Async-signal-safe.
  SampledThread* find_self();
  SampledThread* find(int tid);

  // Whether a thread's time counts from its birth, or from now.
  enum class Since : uint8_t { kBirth, kNow };
  // Gives the thread, whether or not it is new; nullptr if it is gone or the table is full.
  SampledThread* add(int tid, Since since);
  // Adds the calling thread, and learns where its marks are.
  SampledThread* add_self(Since since);
  // Adds each thread in /proc/self/task, and gives whether any was new.
  bool discover(Since since);
  void set_own(SampledThread& thread, bool own);
  void exclude(SampledThread& thread);

  // Starts every account at the present, so that setting up is not charged.
  void open_accounts();
  // Removes threads that are gone, and charges the time that no signal will.
  void sweep();
  // Charges what the thread still owes, and frees its clocks. Its handler must not be running.
  void retire(SampledThread& thread);
  // Retires the thread and frees its place.
  void remove(SampledThread& thread);
  void remove_all();
  void reset_after_fork();

  template <typename Visit>
  void for_each(Visit visit) {
    for (uint32_t i = 0; i < count_; ++i) {
      if (ids_[i] != 0) visit(at(i));
    }
  }

 private:
  SampledThread& at(uint32_t index) { return reinterpret_cast<SampledThread*>(threads_)[index]; }
  void start_clocks(SampledThread& thread, Since since);
  void charge_remainder(int64_t process_cpu, int64_t live_cpu);

  std::atomic<uint32_t> count_ = 0;  // No index from here on is in use.
  std::atomic<int> ids_[kMaxThreads] = {};
  alignas(SampledThread) unsigned char threads_[kMaxThreads * sizeof(SampledThread)] = {};
  int64_t removed_cpu_ = 0;
  Account remainder_;  // Reads the process's CPU clock less those of the threads above.
};

extern constinit ThreadTable thread_table;

}  // namespace cofactor::profiler::agent
