#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "profiler/symbols/elf_file.hpp"
#include "profiler/symbols/symbol.hpp"

namespace cofactor::profiler {

// Lines and inlined functions, from DWARF.
class DebugInfo {
 public:
  explicit DebugInfo(ElfFile& file);
  ~DebugInfo();

  // The functions at `address`, outermost first, with mangled names. It may give none.
  std::vector<Symbol> find(uint64_t address);

 private:
  class Index;
  std::unique_ptr<Index> index_;
};

}  // namespace cofactor::profiler
