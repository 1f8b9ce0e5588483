// What the fake driver needs of the fake CUPTI.
#pragma once

#include "tests/tracer/fake/fake_cuda.hpp"

namespace fake_cuda {

Settings& settings();
Truth truth();
uint32_t next_correlation();
void fire_call(const char* function, bool entering, uint32_t correlation, int result);
void fire_node(uint64_t node, uint64_t cloned_from);
void add_record(const Record& record);
void fail_fatally();
bool gpu_is_busy();

}  // namespace fake_cuda
