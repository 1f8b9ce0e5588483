// CUPTI's activity records, of kernels, copies and memsets: from the buffers that it fills to the
// ledger. A process has one.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "gpu/tracer/agent/buffer_pool.hpp"
#include "gpu/tracer/agent/ledger.hpp"
#include "gpu/tracer/cupti/clock_map.hpp"
#include "gpu/tracer/cupti/faults.hpp"
#include "gpu/tracer/cupti/library.hpp"
#include "gpu/tracer/cupti/records.hpp"

namespace cofactor::gpu::tracer {

class Activity {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  Activity(const Cupti& cupti, Ledger& ledger, const Faults& faults);

  // Notes how the guest has set CUPTI up, for restore_settings.
  void save_settings();
  void restore_settings() const;

  // Throws CuptiUnusable.
  void enable();
  void disable() const;

  // Waits for the work issued so far, and gives whether it finished.
  bool await_work(Deadline deadline);
  // Takes the records of work that is still running too, which have no times.
  void flush_unfinished();

  // Reads a buffer that has come back by way of the guest's callback, if it is one of ours.
  bool claim_buffer(uint8_t* buffer, size_t used);
  BufferPool& buffers() { return buffers_; }

 private:
  static void on_buffer_wanted(uint8_t** buffer, size_t* size, size_t* max_records) noexcept;
  static void on_buffer_filled(void* context, uint32_t stream, uint8_t* buffer, size_t size,
                               size_t used) noexcept;
  void read(uint8_t* buffer, size_t used) noexcept;
  void set_buffers_zeroed(uint8_t zeroed) const;
  void count_dropped();

  const Cupti& cupti_;
  Ledger& ledger_;
  const Faults& faults_;
  uint8_t guests_zeroed_setting_ = 0;
  ClockMap clock_;
  RecordReader reader_;
  BufferPool buffers_;
};

}  // namespace cofactor::gpu::tracer
