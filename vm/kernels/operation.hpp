// Puts translated quotations into the GPU library's elementwise kernels, reductions and scans.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gpu/operations/elementwise.hpp"
#include "gpu/operations/scan.hpp"
#include "vm/kernels/translator.hpp"

namespace cofactor::vm::kernels {

// What a launch has, beside its key.
struct Launch {
  gpu::Stream& stream;
  std::span<const int64_t> inputs;  // Their handles.
  std::span<const Argument> arguments;
  // The axes to reduce or scan along. For a map with no inputs, the shape of the result.
  std::optional<gpu::Dims> axes;
  const gpu::Array* output;  // Null for a new array.
};

class KernelOperation {
 public:
  // Translates the key's quotations, or throws gpu-cannot-run. May collect.
  explicit KernelOperation(const KernelKey& key);

  // GPU arrays that stand in the code. Their handles follow the curried arguments.
  const std::vector<Constant>& literal_arrays() const { return needs_.literal_arrays; }
  // For a map: the CUDA source for contiguous arrays.
  std::string source() const;
  // The caller holds the GPU library's lock.
  gpu::Array run(const Launch& launch);

 private:
  std::string translate(const KernelKey& key, Translator& translator);
  void build_map(const KernelKey& key, const std::string& name, const std::string& preamble);
  void build_reduction(const KernelKey& key, const std::string& name, const std::string& preamble);
  gpu::Options options() const;
  void add_arguments(const Launch& launch, gpu::Curried& curried) const;
  gpu::Array run_map(const Launch& launch, const gpu::Curried& curried);

  gpu::Type precision_;
  Translator::Kind result_{Sort::kInteger};
  gpu::Type output_type_ = gpu::Type::kBool;
  bool has_start_ = false;  // Whether a reduction has an identity.
  Needs needs_;
  std::vector<gpu::Operand> operands_;  // Those of the launch at hand.
  // One of these is set.
  std::unique_ptr<gpu::Elementwise> map_;
  std::unique_ptr<gpu::Reduction> reduction_;
  std::unique_ptr<gpu::Scan> scan_;
};

}  // namespace cofactor::vm::kernels
