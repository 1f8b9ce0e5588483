#pragma once

#include <cstdint>
#include <string>

#include "proto/profile.hpp"

namespace cofactor::profiler {

// A frame with its names, which belongs to no recording yet.
struct Symbol {
  proto::FunctionKind kind = proto::FunctionKind::kNative;
  std::string name{};
  std::string system_name{};
  std::string module{};
  std::string file{};
  uint32_t line = 0;
  uint32_t first_line = 0;
  uint32_t last_line = 0;
  uint64_t handle = 0;
  bool inlined = false;
  bool folded = false;
  bool closure = false;

  bool operator==(const Symbol&) const = default;
};

struct SymbolHash {
  size_t operator()(const Symbol& symbol) const {
    return std::hash<std::string>{}(symbol.name) +
           (symbol.line + symbol.handle * 8191) * 0x9e3779b1;
  }
};

}  // namespace cofactor::profiler
