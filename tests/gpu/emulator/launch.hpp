// What the emulator and the kernels that it has compiled know of each other.
#pragma once

namespace emulator {

struct Dim3 {
  unsigned x, y, z;
};

struct Offer {
  unsigned words[8];
};

struct Launch {
  Dim3 thread, block, block_size, grid_size;
  void (*wait_for_block)();
  // Waits for the warp, and returns every lane's offer.
  const Offer* (*exchange)(const Offer& offer);
  void (*stay_busy)(unsigned long long nanoseconds);
  void (*trap)();
};

// Each kernel is exported as one of these, named for its symbol with a suffix.
struct Entry {
  void (*run)(Launch& launch, void** arguments);
  const unsigned long* argument_sizes;  // Ends with 0.
};

constexpr int kSharedBytes = 227 * 1024;

}  // namespace emulator
