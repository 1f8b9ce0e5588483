#pragma once

#include <vector>

#include "tools/report/weights.hpp"

namespace cofactor::tools {

// By stack, the symbol that a launch from it is charged to: the innermost word or script function
// outside the GPU vocabularies, or else the innermost native function outside CUDA.
std::vector<SymbolId> launching_symbols(const Subject& subject);

}  // namespace cofactor::tools
