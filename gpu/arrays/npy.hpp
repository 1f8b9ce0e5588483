// NumPy's .npy files: versions 1 to 3, either byte order, row-major or column-major.
#pragma once

#include <string>
#include <vector>

#include "gpu/arrays/layout.hpp"

namespace cofactor::gpu {

// The layout covers all the bytes, in row-major or column-major order.
struct HostArray {
  Layout layout;
  std::vector<char> bytes;
};

// Both throw kFileError, naming the file and the cause.
HostArray read_npy(const std::string& path);
// Writes a dense array. An existing file is replaced only once the new one is whole.
void write_npy(const std::string& path, const HostArray& array);

}  // namespace cofactor::gpu
