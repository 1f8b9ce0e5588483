#pragma once

#include <cstddef>
#include <unordered_map>
#include <utility>

namespace cofactor::gpu::tracer {

// A map that keeps at least the `capacity` entries last used, and at most twice as many.
template <typename Key, typename Value>
class RecentMap {
 public:
  explicit RecentMap(size_t capacity) : capacity_(capacity) {}

  Value& put(const Key& key, Value value) {
    old_.erase(key);
    if (young_.size() >= capacity_) {
      old_.swap(young_);
      young_.clear();
    }
    return young_.insert_or_assign(key, std::move(value)).first->second;
  }

  // The pointer is good until the next call.
  Value* find(const Key& key) {
    if (auto found = young_.find(key); found != young_.end()) return &found->second;
    auto node = old_.extract(key);
    return node ? &put(node.key(), std::move(node.mapped())) : nullptr;
  }

  [[nodiscard]] size_t size() const { return young_.size() + old_.size(); }

 private:
  size_t capacity_;
  std::unordered_map<Key, Value> young_;
  std::unordered_map<Key, Value> old_;
};

}  // namespace cofactor::gpu::tracer
