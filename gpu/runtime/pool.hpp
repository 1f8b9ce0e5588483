// The driver takes microseconds to allocate, and its free waits for the whole GPU. So freed blocks
// are kept, in lists by stream and size class, until the device is full or the pool is trimmed.
// A block can be handed out while its last kernel is still queued: Buffer orders the next use.
#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <unordered_map>
#include <vector>

#include "gpu/driver/driver.hpp"

namespace cofactor::gpu {

class Device;
class Stream;

// One allocation from the driver. Small blocks share a slab; a large block is a whole one.
struct Slab {
  cu::Address address = 0;
  std::size_t bytes = 0;
  std::size_t carved = 0;
  std::size_t blocks_in_use = 0;
};

struct Block {
  cu::Address address = 0;
  std::size_t bytes = 0;
  Slab* slab = nullptr;
  std::vector<Block>* home = nullptr;  // The list that it returns to.
  std::vector<Stream*> users;          // Streams that have used it since it was handed out.
  std::vector<Stream*> former_users;   // Streams that may still be using its old contents.
};

// The size that a request is rounded up to; above 4 KiB it wastes at most an eighth.
std::size_t size_class(std::size_t bytes);

class Pool {
 public:
  explicit Pool(Device& device);

  // Throws kOutOfMemory if trimming does not make room.
  Block take(const Stream& stream, std::size_t bytes);
  void give_back(Block&& block);
  // Returns the unused slabs to the driver, at once or when frees are no longer deferred.
  void trim();

  // Caps reserved_bytes(); 0 lifts the cap.
  void set_limit(std::size_t bytes) { limit_ = bytes; }
  [[nodiscard]] std::size_t used_bytes() const { return used_; }
  [[nodiscard]] std::size_t reserved_bytes() const { return reserved_; }
  // Roughly how much more could be allocated.
  [[nodiscard]] std::size_t available_bytes() const;

  // While any deferral is open, no pool reuses or frees a block that is given back.
  static void begin_deferral();
  static void end_deferral();

  // Set when a pool's use has grown so much that garbage may be crowding out other programs.
  static inline std::atomic<bool> collection_due{false};

 private:
  using FreeLists = std::unordered_map<std::size_t, std::vector<Block>>;

  std::vector<Block>& list_for(const Stream& stream, std::size_t bytes);
  Block carve(std::size_t bytes);
  Slab& reserve(std::size_t wanted, std::size_t least);
  Slab* try_reserve(std::size_t bytes);

  Device& device_;
  bool exact_;  // COFACTOR_GPU_POOL=off, which lets compute-sanitizer see each array's bounds.
  std::deque<FreeLists> free_;  // Blocks point at their lists, so none is moved or dropped.
  struct {
    std::size_t stream = 0, bytes = 0;
    std::vector<Block>* list = nullptr;
  } latest_;  // Sizes repeat, and a small operation feels the look-up.
  std::list<Slab> slabs_;
  Slab* open_slab_ = nullptr;
  std::size_t limit_ = 0;
  std::size_t used_ = 0;
  std::size_t least_used_ = 0;  // Since a collection was last due.
  std::size_t reserved_ = 0;
};

}  // namespace cofactor::gpu
