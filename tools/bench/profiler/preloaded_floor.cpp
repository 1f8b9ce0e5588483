// With LD_PRELOAD, gives a whole program the empty handler at 1,000 Hz.
#include "tools/bench/profiler/floor.hpp"

namespace {

const cofactor::bench::EmptyHandler kPreloadedHandler(1000);

}  // namespace
