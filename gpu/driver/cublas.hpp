// The one call of cuBLAS that we use. The library is large, so it is opened only by that call.
#pragma once

#include "gpu/driver/driver.hpp"

namespace cofactor::gpu::cublas {

enum DataType { kFloat = 0, kDouble = 1, kHalf = 2, kComplexFloat = 4, kComplexDouble = 5 };

constexpr int kCompute32 = 68;
constexpr int kCompute64 = 70;
constexpr int kDefaultAlgorithm = -1;
constexpr int kAllocationFailed = 3;
constexpr int kFullPrecisionReduction = 16;

// Evenly spaced, column-major.
struct Matrices {
  cu::Address address;
  bool transposed;
  int pitch;
  std::int64_t step;
};

struct Product {
  DataType type;
  int rows, columns, depth, count;
  Matrices left, right, output;
  const void* one;  // In the type of the arithmetic, which for halves is float.
  cu::Address workspace;
  std::size_t workspace_bytes;
};

// The device must be the calling thread's.
void multiply(int device, cu::Stream stream, const Product& product);

}  // namespace cofactor::gpu::cublas
