#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cofactor::profiler {

// Code that a process has mapped from files by itself, unknown to the loader. V8 does so with a
// second copy of its built-in functions.
class MappedFiles {
 public:
  explicit MappedFiles(int pid) : pid_(pid) {}

  struct Place {
    std::string path;
    uint64_t offset;
  };
  std::optional<Place> find(uintptr_t address);

  // The next search reads the process's mappings again. If it has ended, the last ones stand.
  void expire() { fresh_ = false; }

 private:
  struct Mapping {
    uintptr_t start;
    uintptr_t end;
    Place place;
  };
  void read_mappings();

  int pid_;
  bool fresh_ = false;
  std::vector<Mapping> mappings_;
};

}  // namespace cofactor::profiler
