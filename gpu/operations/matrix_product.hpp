#pragma once

#include "gpu/arrays/array.hpp"

namespace cofactor::gpu {

// As NumPy's matmul: a vector acts as a row on the left and a column on the right, and leading axes
// broadcast. cuBLAS multiplies real and complex types; a reduction multiplies integers.
Array matrix_product(Stream& stream, const Array& left, const Array& right);

}  // namespace cofactor::gpu
