#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cofactor::proto {

template <typename... Fields>
constexpr std::uint64_t hash_fields(Fields... fields) {
  std::uint64_t hash = 0;
  ((hash = (hash ^ (hash >> 32) ^ static_cast<std::uint64_t>(fields)) * 0x9e3779b97f4a7c15), ...);
  return hash ^ (hash >> 29);
}

// Finds an entry of a table by its value. It keeps ids alone, 4 bytes a slot, where a map would
// keep a second copy of each entry. Entry 0 is never found.
template <typename Entry, typename Hash>
class TableIndex {
 public:
  // The id of the entry equal to `key`, which is appended if there is none.
  template <typename Key>
  std::uint32_t intern(std::vector<Entry>& table, const Key& key) {
    catch_up(table);
    std::uint32_t& slot = find(table, key);
    if (slot == 0) {
      table.emplace_back(key);
      slot = static_cast<std::uint32_t>(indexed_++);
    }
    return slot;
  }

  std::size_t bytes() const { return slots_.size() * sizeof(std::uint32_t); }

 private:
  template <typename Key>
  std::uint32_t& find(const std::vector<Entry>& table, const Key& key) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = Hash{}(key)&mask;
    while (slots_[at] != 0 && !(table[slots_[at]] == key)) at = (at + 1) & mask;
    return slots_[at];
  }

  // Keeps the slots at most half full, and takes in entries that were appended directly.
  void catch_up(const std::vector<Entry>& table) {
    if (table.size() * 2 > slots_.size()) {
      std::size_t size = 16;
      while (size < table.size() * 2) size *= 2;
      slots_.assign(size, 0);
      indexed_ = 1;
    }
    for (; indexed_ < table.size(); ++indexed_) {
      std::uint32_t& slot = find(table, table[indexed_]);
      if (slot == 0) slot = static_cast<std::uint32_t>(indexed_);
    }
  }

  std::vector<std::uint32_t> slots_;
  std::size_t indexed_ = 1;
};

}  // namespace cofactor::proto
