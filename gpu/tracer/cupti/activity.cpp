#include "gpu/tracer/cupti/activity.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <thread>

namespace cofactor::gpu::tracer {
namespace {

constexpr std::array kActivityKinds = {cupti::kKernel, cupti::kCopy, cupti::kPeerCopy,
                                       cupti::kMemset};

// CUPTI passes no data of ours to the callbacks for buffers.
Activity* activity_of_process = nullptr;

}  // namespace

Activity::Activity(const Cupti& cupti, Ledger& ledger, const Faults& faults)
    : cupti_(cupti), ledger_(ledger), faults_(faults) {
  activity_of_process = this;
}

void Activity::save_settings() {
  size_t size = sizeof guests_zeroed_setting_;
  cupti_.get_attribute(cupti::kBuffersAreZeroed, &size, &guests_zeroed_setting_);
}

void Activity::restore_settings() const { set_buffers_zeroed(guests_zeroed_setting_); }

void Activity::set_buffers_zeroed(uint8_t zeroed) const {
  size_t size = sizeof zeroed;
  cupti_.set_attribute(cupti::kBuffersAreZeroed, &size, &zeroed);
}

void Activity::enable() {
  size_t guests_drops = 0;
  cupti_.dropped_records(nullptr, 0, &guests_drops);
  clock_.start(cupti_);
  set_buffers_zeroed(1);
  cupti_.check(cupti_.register_buffers(on_buffer_wanted, on_buffer_filled), "take buffers");
  for (const auto kind : kActivityKinds) {
    cupti_.check(cupti_.enable_activity(kind), "record activity");
  }
}

void Activity::disable() const {
  for (const auto kind : kActivityKinds) cupti_.disable_activity(kind);
}

// It waits by flushing, where a synchronize could hang or break a capture: CUPTI keeps a buffer
// while a record in it is unfinished.
bool Activity::await_work(Deadline deadline) {
  constexpr std::chrono::microseconds kLongestPause(5000);
  const uint64_t loans = buffers_.loans();
  for (std::chrono::microseconds pause(50); !faults_.in_cupti;
       pause = std::min(pause * 2, kLongestPause)) {
    clock_.update(cupti_);
    cupti_.flush(0);
    count_dropped();
    if (buffers_.all_back(loans)) return true;
    if (faults_.in_kernel || std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(pause);
  }
  return false;
}

void Activity::flush_unfinished() {
  cupti_.flush(cupti::kFlushUnfinished);
  count_dropped();
}

void Activity::count_dropped() {
  size_t dropped = 0;
  if (!faults_.in_cupti) cupti_.dropped_records(nullptr, 0, &dropped);
  ledger_.add({}, dropped);
}

bool Activity::claim_buffer(uint8_t* buffer, size_t used) {
  if (!buffers_.has_lent(buffer)) return false;
  read(buffer, used);
  return true;
}

void Activity::on_buffer_wanted(uint8_t** buffer, size_t* size, size_t* max_records) noexcept {
  *buffer = activity_of_process->buffers_.lend();
  *size = *buffer != nullptr ? BufferPool::kBufferBytes : 0;
  *max_records = 0;
}

void Activity::on_buffer_filled(void* /*context*/, uint32_t /*stream*/, uint8_t* buffer,
                                size_t /*size*/, size_t used) noexcept {
  if (buffer != nullptr) activity_of_process->read(buffer, used);
}

void Activity::read(uint8_t* buffer, size_t used) noexcept try {
  ledger_.add(reader_.read(cupti_, clock_.line(), {buffer, used}), 0);
  buffers_.take_back(buffer, used);
  if (reader_.found_other_layout()) {
    ledger_.note("GPU records are left out: " + cupti_.release() +
                 " lays them out in a new way. Set COFACTOR_CUPTI to an earlier release");
  }
} catch (const std::bad_alloc&) {
  return;  // its kernels will count as dropped
}

}  // namespace cofactor::gpu::tracer
