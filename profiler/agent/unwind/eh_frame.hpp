// Reads .eh_frame through the sorted table that the linker puts in .eh_frame_hdr, and boils one
// instruction's row down to a rule that fits a word.
#pragma once

#include <cstdint>

#include "profiler/agent/unwind/memory.hpp"

namespace cofactor::profiler::agent {

// How to find a frame's top, the CFA. The return address is the word below it.
enum class CfaFrom : uint8_t {
  kNoTable,      // The code has no unwind data.
  kUnsupported,  // It has some that no rule expresses.
  kSp,
  kBp,
  kBx,
  kOtherRegister,  // The register is `operand`; only the innermost frame knows its value.
  kSavedNearSp,    // The word at sp + offset, plus `operand`.
  kSavedNearBp,    // The same for bp, which then points to the caller's bp.
  kSignalFrame,
  kOutermost,
};

struct Rule {
  int32_t offset = 0;
  CfaFrom from = CfaFrom::kNoTable;
  uint8_t operand = 0;
  // How many words below the CFA the caller's register is saved; 0 if it is unchanged.
  uint8_t bp_slot = 0;
  uint8_t bx_slot = 0;
};
static_assert(sizeof(Rule) == sizeof(uint64_t));

struct UnwindRow {
  Rule rule;
  uintptr_t function_start = 0;
  uint32_t pushed_bytes = 0;  // From the CFA down to the lowest saved register.
};

// Async-signal-safe, and safe on corrupt tables.
UnwindRow find_unwind_row(Memory& memory, uintptr_t eh_frame_hdr, uintptr_t pc);

}  // namespace cofactor::profiler::agent
