// Factor's integers have no width, and a kernel's have 64 bits. Code that keeps within 64 bits by
// masks, as hashes and generators do, is exact only if the top bit is known to be no sign. So the
// translator follows how many bits each integer that cannot be negative may have.
#pragma once

#include <string_view>

#include "vm/kernels/terms.hpp"

namespace cofactor::vm::kernels {

// TermParts::width of what the word gives for two integers. For a word of one, pass it twice.
int width_of_result(std::string_view word, const Term& first, const Term& second);

// Which paths meet: two branches, or the turns of a loop, before or after the value first varied.
enum class Meeting : uint8_t { kOfBranches, kOfTurns, kOfLaterTurns };

// For where two paths meet. At the head of a loop, `first` is the width so far. One that goes on
// growing there is given up, so that the loop settles within a few turns.
int common_width(int first, int second, Meeting meeting);

int width_of_type(gpu::Type type);

}  // namespace cofactor::vm::kernels
