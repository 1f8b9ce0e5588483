#include "tools/report/launchers.hpp"

#include <algorithm>
#include <array>

namespace cofactor::tools {
namespace {

enum class LaunchRole : std::uint8_t { kNone, kPlumbing, kNative, kGpuWord, kProgram };

bool is_part_of_cuda(const Symbol& symbol) {
  // The runtime is often linked statically, and then only its names give it away.
  constexpr std::array kNames{"cudaLaunch", "cudaMem", "cudaGraphLaunch", "__cuda", "libcudart_"};
  return is_in_cuda_library(symbol) ||
         std::ranges::any_of(kNames, [&](auto name) { return symbol.name.starts_with(name); }) ||
         symbol.name.find("__device_stub__") != std::string_view::npos;
}

LaunchRole role_of(const Symbol& symbol) {
  switch (symbol.kind) {
    case SymbolKind::kWord:
      return symbol.module == "gpu" || symbol.module.starts_with("gpu.") ? LaunchRole::kGpuWord
                                                                         : LaunchRole::kProgram;
    case SymbolKind::kScript:
      return LaunchRole::kProgram;
    case SymbolKind::kNative:
      return is_part_of_cuda(symbol) ? LaunchRole::kPlumbing : LaunchRole::kNative;
    default:
      return LaunchRole::kNone;
  }
}

}  // namespace

std::vector<SymbolId> launching_symbols(const Subject& subject) {
  std::vector<LaunchRole> roles;
  for (SymbolId id = 0; id < subject.symbols.size(); ++id)
    roles.push_back(role_of(subject.symbols[id]));
  const std::vector<proto::Stack>& stacks = subject.profile.stacks;
  std::vector<SymbolId> launchers(stacks.size(), Symbols::kNoStack);
  for (proto::StackId id = 1; id < stacks.size(); ++id) {
    const SymbolId own = subject.symbols.of_frames()[stacks[id].frame];
    const SymbolId outer = launchers[stacks[id].parent];
    launchers[id] = roles[own] != LaunchRole::kNone && roles[own] >= roles[outer] ? own : outer;
  }
  return launchers;
}

}  // namespace cofactor::tools
