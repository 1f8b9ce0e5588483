#include "tools/report/symbols.hpp"

#include <algorithm>
#include <array>

#include "proto/brief_name.hpp"
#include "proto/modules.hpp"
#include "tools/report/text.hpp"

namespace cofactor::tools {
namespace {

bool is_of_factor(const proto::Profile& profile) {
  const auto has = [&](proto::FunctionKind kind) {
    return std::any_of(profile.functions.begin() + 1, profile.functions.end(),
                       [=](const proto::Function& function) { return function.kind == kind; });
  };
  return has(proto::FunctionKind::kWord) ||
         !(has(proto::FunctionKind::kNative) || has(proto::FunctionKind::kScript));
}

// NVIDIA strips its libraries, and their addresses tell nobody anything. The call into them does.
bool is_cuda_internal(const Symbol& symbol) {
  return is_in_cuda_library(symbol) && symbol.name.find("+0x") != std::string_view::npos;
}

// A method's word is named class=>generic, and Factor shows it as it is written.
std::string shown_word(std::string_view name) {
  const std::size_t arrow = name.find("=>", 1);
  if (arrow == std::string_view::npos || arrow + 2 == name.size()) return std::string(name);
  return "M\\ " + std::string(name.substr(0, arrow)) + " " + std::string(name.substr(arrow + 2));
}

}  // namespace

Symbols::Symbols(const proto::Profile& profile, const Selection& selection)
    : are_factor_(is_of_factor(profile)), whole_names_(selection.all_frames) {
  intern({SymbolKind::kMarker, selection.no_native ? "[native code]" : proto::kNoStackMarker, ""});
  intern({SymbolKind::kMarker, "[not sampled]", ""});
  for (const proto::Function& function : profile.functions) {
    std::string_view module = profile.strings[function.module];
    // The same library lies in different folders on different machines.
    if (function.kind == proto::FunctionKind::kNative) module.remove_prefix(module.rfind('/') + 1);
    functions_.push_back(
        intern({static_cast<SymbolKind>(function.kind), profile.strings[function.name], module}));
  }
  for (const proto::Frame& frame : profile.frames) {
    const SymbolId id = functions_[frame.function];
    const bool folded = !selection.all_frames && (frame.folded || is_cuda_internal(symbols_[id]));
    const bool hidden = selection.no_native && symbols_[id].kind == SymbolKind::kNative;
    frames_.push_back(folded || hidden ? 0 : id);
  }
  for (proto::GpuOperationId id = 0; id < profile.gpu_operations.size(); ++id) {
    operations_.push_back(intern({SymbolKind::kGpu, operation_name(profile, id), ""}));
  }
  classes_.resize(profile.strings.size());
  for (const proto::Allocation& allocation : profile.allocations) {
    SymbolId& symbol = classes_[allocation.class_name];
    if (symbol != 0) continue;
    symbol = intern({SymbolKind::kClass, profile.strings[allocation.class_name], ""});
  }
}

SymbolId Symbols::intern(Symbol symbol) {
  if (symbol.name.empty()) symbol.name = "[unknown]";
  const auto [entry, added] = ids_.try_emplace(symbol.key(), symbols_.size());
  if (!added) return entry->second;
  if (symbol.kind == SymbolKind::kWord) ++words_named_[symbol.name];
  const bool on_gpu = symbol.kind == SymbolKind::kGpu;
  const bool shortened = !whole_names_ && (on_gpu || symbol.kind == SymbolKind::kNative);
  symbol.brief = shortened ? proto::brief_name(symbol.name, on_gpu) : std::string(symbol.name);
  if (symbol.kind == SymbolKind::kWord) symbol.brief = shown_word(symbol.name);
  symbols_.push_back(std::move(symbol));
  return entry->second;
}

std::string Symbols::full_name(SymbolId id) const {
  const Symbol& symbol = symbols_[id];
  const bool shared = symbol.kind == SymbolKind::kWord && !symbol.module.empty() &&
                      words_named_.at(symbol.name) > 1;
  return (shared ? std::string(symbol.module) + ":" : "") + std::string(symbol.name);
}

bool is_in_cuda_library(const Symbol& symbol) {
  constexpr std::array kLibraries{"libcuda",   "libcublas",   "libcudnn",    "libcufft",
                                  "libcurand", "libcusolver", "libcusparse", "libnccl"};
  const auto is_its_module = [&](auto name) { return symbol.module.starts_with(name); };
  return symbol.kind == SymbolKind::kNative &&
         (proto::is_cupti(symbol.module) || std::ranges::any_of(kLibraries, is_its_module));
}

std::string_view kind_name(SymbolKind kind) {
  constexpr std::array kNames{"word", "native", "script", "marker", "gpu", "class"};
  return kNames[static_cast<std::size_t>(kind)];
}

std::string_view operation_name(const proto::Profile& profile, proto::GpuOperationId id) {
  constexpr std::array kNames{"[kernel]",         "[copy to device]",       "[copy to host]",
                              "[copy on device]", "[copy between devices]", "[copy]",
                              "[memset]"};
  const proto::GpuOperation& operation = profile.gpu_operations[id];
  if (operation.kind == proto::GpuKind::kKernel && operation.name != 0) {
    return profile.strings[operation.name];
  }
  return kNames[static_cast<std::size_t>(operation.kind)];
}

std::string thread_name(const proto::Profile& profile, proto::ThreadId id) {
  if (id == 0) return "[unknown thread]";
  const proto::Thread& thread = profile.threads[id];
  return thread.name != 0 ? profile.strings[thread.name] : "thread " + std::to_string(thread.id);
}

std::string process_name(const proto::Profile& profile, proto::ProcessId id) {
  const proto::Process& process = profile.processes[id];
  const std::string& name = profile.strings[process.name];
  if (!process.rank) return name;
  return rank_name(*process.rank) + (name.empty() ? "" : " (" + name + ")");
}

std::string device_name(const proto::Profile& profile, proto::GpuDeviceId id) {
  const proto::GpuDevice& device = profile.gpu_devices[id];
  std::string name = "GPU " + std::to_string(device.index);
  if (device.name != 0) name += ": " + profile.strings[device.name];
  if (profile.info.merged_runs > 1) name += ", run " + std::to_string(device.run + 1ULL);
  return name;
}

std::string label_path(const proto::Profile& profile, proto::LabelId id) {
  constexpr std::size_t kMaxShown = 32;
  std::vector<std::string> parts;
  for (; id != 0 && parts.size() < kMaxShown; id = profile.labels[id].parent) {
    parts.push_back(profile.strings[profile.labels[id].text]);
  }
  if (id != 0) parts.emplace_back("…");
  std::reverse(parts.begin(), parts.end());
  return join(parts, " / ");
}

TimeKind time_kind(const proto::Sample& sample) {
  if (sample.state == proto::State::kRunning) return static_cast<TimeKind>(sample.activity);
  return sample.state == proto::State::kWaiting ? TimeKind::kWaiting : TimeKind::kGpuWait;
}

std::string_view kind_name(TimeKind kind) {
  constexpr std::array kNames{"vm",      "gc",      "jit", "foreign", "foreign-thread",
                              "waiting", "gpu-wait"};
  return kNames[static_cast<std::size_t>(kind)];
}

}  // namespace cofactor::tools
