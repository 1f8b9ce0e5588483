#pragma once

#include "gpu/compiler/kernel.hpp"
#include "gpu/operations/signature.hpp"

namespace cofactor::gpu {

// A parameter of a __global__ function, as the compiler saw it.
struct KernelParameter {
  bool pointer = false;
  std::optional<Type> type;  // Its own or its target's, if it is one of the element types.
  int size = 0;
};

struct KernelArgument {
  Operand operand;
  std::span<const char> bytes = {};  // If not empty, a struct passed by value.
};

// The user's CUDA C++. Each launch's arguments are checked against the kernel's parameters.
class UserKernel {
 public:
  // `name` is a C++ expression, so it may name a template's instance. Compiles at once.
  UserKernel(Device& device, const std::string& text, std::string name);

  void launch(Stream& stream, const LaunchShape& shape, std::span<const KernelArgument> arguments);
  Kernel& on(Device& device);

  static Source source_for(const std::string& text, const std::string& name);
  // From the last of that source's symbols.
  static std::vector<KernelParameter> parameters_in(const std::string& symbol);

 private:
  void encode(Stream& stream, std::size_t index, const KernelArgument& argument, char* slot) const;

  std::string name_;
  Source source_;
  std::vector<KernelParameter> parameters_;
  std::vector<std::string> labels_;
  std::vector<std::max_align_t> storage_;
  std::vector<void*> slots_;
  std::vector<Kernel*> loaded_;  // By device.
};

}  // namespace cofactor::gpu
