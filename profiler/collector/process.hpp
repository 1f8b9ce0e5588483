#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "profiler/agent/record.hpp"
#include "profiler/collector/symbolizer.hpp"

namespace cofactor::profiler {

// A sample or an allocation, with its stack resolved.
struct Event {
  const Record& record;
  std::span<const SymbolId> stack;  // Outermost first.
  uint32_t stream;
  size_t unchanged;  // How many of its outer frames the stream's previous event had too.
};

// Reads one process's channel. It trusts nothing in it, since a stray write may have landed there.
class Process {
 public:
  Process(Channel& channel, int pid, CodeNamer namer);

  int pid() const { return pid_; }
  std::string name() const;
  Channel& channel() { return channel_; }
  const Symbolizer& symbolizer() const { return symbolizer_; }

  struct Listener {
    std::function<void(const Event&)> event;
    std::function<void(uint32_t topic, std::span<const std::byte>)> message;
  };
  void drain(const Listener& listener);
  // Gives up on the safepoints that deferred samples are waiting for.
  void release_deferred(const Listener& listener);

  // Since the previous call.
  proto::Counters take_losses();

  struct SavedStack {
    Record record;
    std::vector<SymbolId> stack;
  };
  const SavedStack* find_capture(agent::CaptureId id) const;

 private:
  // The latest stack of a stream, outermost first.
  struct Stream {
    std::vector<FrameWord> words;
    std::vector<uint32_t> ends;  // In `symbols`, of each word's.
    std::vector<SymbolId> symbols;
    size_t resolved = 0;  // How many of the words.
  };

  struct Deferred {
    std::vector<SavedStack> samples;
    uint32_t last_safepoint = UINT32_MAX;
    std::vector<SymbolId> outer_frames;  // At that safepoint.
  };

  template <typename Ring>
  void drain_ring(Ring& ring, const Listener& listener);
  void read_record(const Record& record, std::span<const uint64_t> words, const Listener& listener);
  size_t update(Stream& stream, const Record& record, std::span<const FrameWord> words);
  void save_capture(const Record& record, const Stream& stream);
  void defer(const Record& record, const Stream& stream, const Listener& listener);
  void complete(Deferred& deferred, const Listener& listener);
  void abandon(Deferred& deferred, const Listener& listener);

  Channel& channel_;
  int pid_;
  Symbolizer symbolizer_;
  std::vector<uint64_t> payload_;
  std::unordered_map<uint32_t, Stream> streams_;
  std::unordered_map<uint32_t, Deferred> deferred_;  // By thread.
  std::unordered_map<agent::CaptureId, SavedStack> captures_;
  std::unordered_map<agent::CaptureId, SavedStack> older_captures_;
  size_t capture_words_ = 0;
  proto::Counters reported_;
};

}  // namespace cofactor::profiler
