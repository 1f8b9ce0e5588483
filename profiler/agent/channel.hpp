// The memory that an agent shares with its collector. It starts as zeros, holds no pointers, and
// is touched only as far as it is used.
//
// Each sampled thread has a ring, which its signal handler fills. Ordinary code may write to that
// ring only while the handler is kept out, so there is one producer at a time. All else goes
// through the one common ring, under a lock. A record is pushed whole or not at all, by a single
// store, so a process that is killed leaves no half record. Records name their threads, so a ring
// passes to a new thread without the collector's knowing.
#pragma once

#include <atomic>
#include <boost/lockfree/spsc_queue.hpp>
#include <cstdint>

#include "profiler/agent/agent.hpp"
#include "profiler/agent/record.hpp"
#include "profiler/agent/unwind/tables.hpp"

namespace cofactor::profiler {

template <size_t kWords>
using Ring = boost::lockfree::spsc_queue<uint64_t, boost::lockfree::capacity<kWords>>;

constexpr size_t kThreadRingWords = size_t{1} << 17;
constexpr size_t kCommonRingWords = size_t{1} << 18;
using ThreadRing = Ring<kThreadRingWords>;
using CommonRing = Ring<kCommonRingWords>;

// Holds a ring that is built on first use.
template <typename T>
struct Uninitialized {
  T& operator*() { return *reinterpret_cast<T*>(bytes); }
  alignas(64) unsigned char bytes[sizeof(T)];
};

struct Channel {
  // Set by the agent when a ring is filling. The collector waits on it, as a futex.
  std::atomic<uint32_t> doorbell;
  // Set when the collector has gone for good. Each thread stops its clocks at its next sample.
  std::atomic<bool> abandoned;
  std::atomic<bool> common_ring_built;
  std::atomic<uint32_t> thread_rings_built;

  char process_name[64];  // Written before the common ring is built.
  std::atomic<uint64_t> lost_samples;
  std::atomic<uint64_t> lost_allocations;
  std::atomic<bool> used_perf_events;
  std::atomic<bool> used_timer_alone;
  std::atomic<int> perf_error;
  std::atomic<bool> handler_replaced;
  std::atomic<bool> too_many_threads;

  UnwindTables unwind;
  Uninitialized<CommonRing> common_ring;
  Uninitialized<ThreadRing> thread_rings[kMaxThreads];
};

// Async-signal-safe.
void ring_doorbell(Channel& channel);

// Pushes `record` and the words that follow it in memory. Async-signal-safe.
bool push_record(Channel& channel, ThreadRing& ring, const Record& record);
bool push_record(Channel& channel, CommonRing& ring, const Record& record);

}  // namespace cofactor::profiler
