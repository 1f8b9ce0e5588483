#include "profiler/collector/process.hpp"

#include <algorithm>
#include <cstring>

#include "profiler/agent/channel.hpp"

namespace cofactor::profiler {
namespace {

constexpr size_t kMaxDeferredSamples = 1 << 16;

// Whether a ring's two indexes are in range, so that reading it stays inside it.
template <size_t kWords>
bool is_sound(const Ring<kWords>& ring) {
  static_assert(sizeof ring > 2 * BOOST_LOCKFREE_CACHELINE_BYTES);
  const auto* indexes = reinterpret_cast<const std::atomic<size_t>*>(&ring);
  return indexes[0] <= kWords && indexes[BOOST_LOCKFREE_CACHELINE_BYTES / sizeof(size_t)] <= kWords;
}

}  // namespace

Process::Process(Channel& channel, int pid, CodeNamer namer)
    : channel_(channel), pid_(pid), symbolizer_(channel.unwind, pid, std::move(namer)) {}

std::string Process::name() const {
  if (!channel_.common_ring_built) return {};
  return {channel_.process_name, strnlen(channel_.process_name, sizeof channel_.process_name)};
}

void Process::drain(const Listener& listener) {
  if (!channel_.common_ring_built) return;
  if (symbolizer_.refresh()) {
    for (auto& [id, stream] : streams_) stream.resolved = 0;
  }
  drain_ring(*channel_.common_ring, listener);
  const uint32_t rings = std::min(channel_.thread_rings_built.load(), kMaxThreads);
  for (uint32_t i = 0; i < rings; ++i) drain_ring(*channel_.thread_rings[i], listener);
}

template <typename Ring>
void Process::drain_ring(Ring& ring, const Listener& listener) {
  if (!is_sound(ring)) return;
  // Only what is there now, so that a fast producer cannot keep the collector here.
  for (size_t left = ring.read_available(); left >= kRecordWords;) {
    uint64_t head[kRecordWords];
    Record record;
    left -= ring.pop(head, kRecordWords);
    memcpy(&record, head, sizeof record);
    payload_.resize(std::min<size_t>(record.words, left));
    left -= ring.pop(payload_.data(), payload_.size());
    if (payload_.size() == record.words) read_record(record, payload_, listener);
  }
}

void Process::read_record(const Record& record, std::span<const uint64_t> words,
                          const Listener& listener) {
  if (record.kind == RecordKind::kMessage) {
    if (record.amount > words.size_bytes()) return;
    return listener.message(record.tag, std::as_bytes(words).first(record.amount));
  }
  if (record.stream >= kStreamCount || record.shared + words.size() > kMaxRecordFrames) return;
  Stream& stream = streams_[record.stream];
  const size_t unchanged = update(stream, record, words);
  if (record.kind != RecordKind::kCapture && !record.deferred) {
    return listener.event({record, stream.symbols, record.stream, unchanged});
  }
  // The listener does not see this stack, so the next must not be told as a change to it.
  stream.resolved = 0;
  if (record.kind == RecordKind::kCapture) return save_capture(record, stream);
  defer(record, stream, listener);
}

// Gives how many symbols stayed as they were.
size_t Process::update(Stream& stream, const Record& record, std::span<const FrameWord> words) {
  size_t kept = std::min<size_t>(record.shared, stream.words.size());
  auto next = words.rbegin();
  for (; next != words.rend() && kept < stream.words.size() && stream.words[kept] == *next;
       ++next) {
    ++kept;
  }
  stream.words.resize(kept);
  stream.words.insert(stream.words.end(), next, words.rend());

  // Loose stacks come between completed samples, which the listener sees on the same stream.
  kept = record.stream == kLooseStream ? 0 : std::min(kept, stream.resolved);
  const size_t unchanged = kept == 0 ? 0 : stream.ends[kept - 1];
  stream.ends.resize(kept);
  stream.symbols.resize(unchanged);
  for (size_t i = kept; i < stream.words.size(); ++i) {
    symbolizer_.append(stream.words[i], stream.symbols);
    stream.ends.push_back(stream.symbols.size());
  }
  stream.resolved = stream.words.size();
  return unchanged;
}

void Process::save_capture(const Record& record, const Stream& stream) {
  capture_words_ += kRecordWords + record.words;
  if (capture_words_ > 4 * kCaptureTableWords) {
    older_captures_ = std::exchange(captures_, {});
    capture_words_ = 0;
  }
  captures_[record.amount] = {record, stream.symbols};
}

const Process::SavedStack* Process::find_capture(agent::CaptureId id) const {
  for (const auto* table : {&captures_, &older_captures_}) {
    if (const auto found = table->find(id); found != table->end()) return &found->second;
  }
  return nullptr;
}

void Process::defer(const Record& record, const Stream& stream, const Listener& listener) {
  Deferred& deferred = deferred_[record.thread];
  if (record.kind == RecordKind::kSafepoint) {
    deferred.last_safepoint = record.tag;
    deferred.outer_frames = stream.symbols;
    return complete(deferred, listener);
  }
  deferred.samples.push_back({record, stream.symbols});
  // The end of a wait can be reported after the safepoint that followed it.
  if (record.tag == deferred.last_safepoint) complete(deferred, listener);
  if (deferred.samples.size() == kMaxDeferredSamples) abandon(deferred, listener);
}

void Process::complete(Deferred& deferred, const Listener& listener) {
  std::erase_if(deferred.samples, [&](SavedStack& sample) {
    if (sample.record.tag > deferred.last_safepoint) return false;
    sample.stack.insert(sample.stack.begin(), deferred.outer_frames.begin(),
                        deferred.outer_frames.end());
    if (sample.stack.empty()) symbolizer_.append(mark_word(Mark::kNoStack), sample.stack);
    listener.event({sample.record, sample.stack, kLooseStream, 0});
    return true;
  });
}

void Process::abandon(Deferred& deferred, const Listener& listener) {
  deferred.last_safepoint = UINT32_MAX;
  deferred.outer_frames.clear();
  symbolizer_.append(mark_word(Mark::kCut), deferred.outer_frames);
  complete(deferred, listener);
}

void Process::release_deferred(const Listener& listener) {
  for (auto& [thread, deferred] : deferred_) abandon(deferred, listener);
  deferred_.clear();
}

proto::Counters Process::take_losses() {
  const auto take = [](uint64_t total, uint64_t& reported) {
    return total - std::exchange(reported, total);
  };
  return {.lost_samples = take(channel_.lost_samples, reported_.lost_samples),
          .lost_allocations = take(channel_.lost_allocations, reported_.lost_allocations)};
}

}  // namespace cofactor::profiler
