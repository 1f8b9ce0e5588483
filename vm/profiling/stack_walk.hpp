#pragma once

#include "cofactor/profiler.h"

namespace cofactor::vm {

// cofactor_runtime::walk. It runs at any instruction, so it may not lock, allocate or read the
// heap.
void walk_vm_stack(void* thread_data, const cofactor_context* context, cofactor_stack* stack);

// Foreign calls, the collector and the compiler always show their native frames. This says whether
// primitives and waits do too.
void unwind_primitives(bool wanted);

}  // namespace cofactor::vm
