#include "profiler/agent/sampled_thread.hpp"

#include <cstring>
#include <new>

#include "profiler/agent/channel.hpp"
#include "profiler/agent/system.hpp"

namespace cofactor::profiler::agent {
namespace {

// How many words two arrays have in common at their ends.
size_t count_common_suffix(const FrameWord* a_end, const FrameWord* b_end, size_t limit) {
  constexpr size_t kBlock = 256;
  size_t count = 0;
  while (count + kBlock <= limit &&
         memcmp(a_end - count - kBlock, b_end - count - kBlock, kBlock * sizeof(FrameWord)) == 0) {
    count += kBlock;
  }
  while (count < limit && *(a_end - count - 1) == *(b_end - count - 1)) ++count;
  return count;
}

}  // namespace

bool RingWriter::open(Channel& channel, uint32_t index) {
  channel_ = &channel;
  index_ = index;
  buffers_ = static_cast<StackBuffer*>(reserve(2 * sizeof(StackBuffer)));
  for (uint32_t built = channel.thread_rings_built; built <= index; ++built) {
    new (channel.thread_rings[built].bytes) ThreadRing;
    channel.thread_rings_built = built + 1;
  }
  return buffers_ != nullptr;
}

void RingWriter::close() { release(std::exchange(buffers_, nullptr), 2 * sizeof(StackBuffer)); }

bool RingWriter::push(const Record& record) {
  return push_record(*channel_, *channel_->thread_rings[index_], record);
}

void RingWriter::send() {
  Record& record = buffer().record;
  const uint32_t depth = record.words;
  record.stream = index_;
  record.shared =
      count_common_suffix(buffer().frames + depth, buffers_[1 - current_].frames + previous_depth_,
                          std::min(depth, previous_depth_));
  record.words = depth - record.shared;
  if (!push(record)) {
    const bool is_sample = record.kind == RecordKind::kSample;
    ++(record.kind == RecordKind::kAllocation ? channel_->lost_allocations
                                              : channel_->lost_samples);
    lost_cpu_ += is_sample ? static_cast<int64_t>(record.amount) : 0;
    lost_wait_ += is_sample ? static_cast<int64_t>(record.second_amount) : 0;
    return;
  }
  current_ = 1 - current_;
  previous_depth_ = depth;
  if (lost_cpu_ + lost_wait_ == 0 || record.kind != RecordKind::kSample) return;

  MarkRecord lost{record, mark_word(Mark::kLost)};
  lost.record.deferred = false;
  lost.record.stream = kLooseStream;
  lost.record.shared = 0;
  lost.record.words = 1;
  lost.record.amount = lost_cpu_;
  lost.record.second_amount = lost_wait_;
  if (push(lost.record)) lost_cpu_ = lost_wait_ = 0;
}

bool RingWriter::repeat_last_sample(int64_t cpu_ns, int64_t wait_ns) {
  Record record = buffers_[1 - current_].record;
  if (record.thread == 0) return false;
  record.kind = RecordKind::kSample;
  record.words = 0;
  record.shared = previous_depth_;
  record.time_ns = monotonic_now();
  record.amount = cpu_ns;
  record.second_amount = wait_ns;
  return push(record);
}

void SampledThread::set_name(const char (&text)[16]) {
  uint64_t words[2];
  memcpy(words, text, sizeof words);
  name[0].store(words[0], std::memory_order_relaxed);
  name[1].store(words[1], std::memory_order_relaxed);
}

void SampledThread::sign(Record& record) const {
  const uint64_t words[] = {name[0].load(std::memory_order_relaxed),
                            name[1].load(std::memory_order_relaxed)};
  memcpy(record.thread_name, words, sizeof words);
  record.thread = tid;
  record.own = own.load(std::memory_order_relaxed);
}

}  // namespace cofactor::profiler::agent
