#pragma once

#include "cofactor/profiler.h"

namespace cofactor::vm {

// cofactor_runtime::resolve. A frame's handle is its word's address.
int name_vm_code(uintptr_t address, void (*emit)(void* sink, const cofactor_frame* frame),
                 void* sink);

}  // namespace cofactor::vm
