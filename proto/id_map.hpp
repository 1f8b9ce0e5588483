#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "proto/format.hpp"

namespace cofactor::proto {

// Turns the ids that a file uses for one table into the ids of the profile being read. The entries
// of a damaged chunk leave a gap, which takes no memory however large it claims to be.
class IdMap {
 public:
  explicit IdMap(const char* table) : table_(table) {}

  // The file's id for the next entry.
  std::uint64_t next() const { return runs_.back().first + (ids_.size() - runs_.back().at); }
  void push(std::uint32_t id) {
    if (id == unchanged_ && id == ids_.size() && runs_.size() == 1) ++unchanged_;
    ids_.push_back(id);
  }

  // Prepares for a chunk that follows `base` entries. Returns whether that leaves a gap, whose ids
  // all map to what `stand_in` returns.
  template <typename StandIn>
  bool resume_after(std::uint64_t base, StandIn stand_in) {
    if (base + 1 < next()) throw Error(std::string("it defines a ") + table_ + " a second time");
    if (base + 1 == next()) return false;
    runs_.push_back({base + 1, ids_.size()});
    stand_in_ = stand_in();
    return true;
  }

  std::uint32_t operator[](std::uint64_t id) const {
    if (id < unchanged_) return static_cast<std::uint32_t>(id);
    if (runs_.size() == 1 && id < ids_.size()) [[likely]]
      return ids_[id];
    return find_among_gaps(id);
  }

 private:
  struct Run {
    std::uint64_t first;  // The file's id.
    std::size_t at;       // In ids_.
  };

  [[gnu::noinline]] std::uint32_t find_among_gaps(std::uint64_t id) const {
    if (id >= next()) {
      throw Error(std::string("it refers to ") + table_ + " " + std::to_string(id) +
                  ", which is not defined");
    }
    const auto after = std::upper_bound(runs_.begin(), runs_.end(), id,
                                        [](std::uint64_t key, Run run) { return key < run.first; });
    const Run run = *std::prev(after);
    const std::size_t at = run.at + (id - run.first);
    return at < (after == runs_.end() ? ids_.size() : after->at) ? ids_[at] : stand_in_;
  }

  const char* table_;
  std::vector<std::uint32_t> ids_{0};
  std::vector<Run> runs_{{0, 0}};
  std::uint32_t stand_in_ = 0;
  // Ids below this map to themselves, which spares most events a miss in the cache.
  std::uint64_t unchanged_ = 1;
};

}  // namespace cofactor::proto
