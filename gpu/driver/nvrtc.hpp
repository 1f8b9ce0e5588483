// NVRTC, the run-time compiler of CUDA C++. It needs no GPU and no driver.
#pragma once

#include <string>
#include <vector>

namespace cofactor::gpu {

struct Header {
  const char* name;
  const char* text;
};

struct Source {
  std::string text;
  // C++ expressions for the kernels' addresses, such as "&scale<float>".
  std::vector<std::string> kernels;
};

struct Binary {
  std::string image;                 // Machine code, or PTX for a GPU newer than the compiler.
  std::vector<std::string> symbols;  // One for each of Source::kernels.
};

// `architecture` is 90 for compute capability 9.0. Throws kCompileFailed with NVRTC's messages.
Binary compile_with_nvrtc(const Source& source, const std::vector<Header>& headers,
                          int architecture);

// Differs between compilers that might produce different code.
std::string nvrtc_identity();

}  // namespace cofactor::gpu
