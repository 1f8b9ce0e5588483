#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "proto/profile.hpp"

namespace cofactor::proto {

// Adds one chunk after another to a profile, and trusts nothing in them.
class ChunkDecoder {
 public:
  ChunkDecoder();
  ~ChunkDecoder();
  ChunkDecoder(const ChunkDecoder&) = delete;
  ChunkDecoder& operator=(const ChunkDecoder&) = delete;

  // Throws Error, having added none of the chunk's events, if the chunk is not valid.
  void add(std::string_view message);
  // Makes room for the events of the `remaining` bytes, judging by the last chunk, which took
  // `stored`. Growing by doubling instead costs a third of a large file's reading.
  void expect_more(std::size_t stored, std::size_t remaining);
  bool finished() const;
  // Whether a chunk has followed a gap in the tables.
  bool saw_gap() const;
  std::size_t memory_bytes() const;
  Profile take();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cofactor::proto
