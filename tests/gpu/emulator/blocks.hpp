#pragma once

#include "launch.hpp"

namespace emulator {

struct Outcome {
  bool trapped = false;
  unsigned long long busy_nanoseconds = 0;
};

// Runs the blocks one after another, and each block's threads as coroutines.
Outcome run_grid(const Entry& entry, Dim3 grid, Dim3 block, void** arguments);

}  // namespace emulator
