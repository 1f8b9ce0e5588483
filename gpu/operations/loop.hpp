// Turns shapes and strides into the simplest loop that a kernel can run. Nothing here needs a GPU.
#pragma once

#include <cstdint>
#include <span>

#include "gpu/arrays/layout.hpp"

namespace cofactor::gpu {

constexpr int kMaxParameters = 24;
constexpr int kVectorBytes = 16;

// An array as a loop sees it: stretched to the loop's shape.
struct Footprint {
  static Footprint of(const Layout& layout, std::uint64_t address, const Dims& shape);
  // In place, and only the shape's axes: copying all of them is felt in a small operation.
  void set(const Layout& layout, std::uint64_t start, const Dims& shape);

  std::uint64_t address;
  int element_size;
  std::int64_t strides[kMaxRank];
};
using Footprints = std::span<const Footprint>;

// Axis 0 is innermost. There is always one axis at least.
class Loop {
 public:
  static constexpr int kKeepOrder = -1;

  // Covers `axes` of the shape, sorted by the strides of the array `lead`, and merged where every
  // array allows it.
  Loop(const Dims& shape, AxisSet axes, Footprints arrays, int lead);
  // Over contiguous arrays.
  Loop(std::int64_t count, int arrays);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] std::int64_t extent(int axis) const { return words_[axis * (arrays_ + 1)]; }
  [[nodiscard]] std::int64_t stride(int axis, int array) const {
    return words_[axis * (arrays_ + 1) + 1 + array];
  }
  [[nodiscard]] std::int64_t positions() const;
  // A bound on both positions and offsets.
  [[nodiscard]] std::int64_t reach() const;

  // Whether each array is either constant along axis 0, or contiguous and aligned for vectors.
  [[nodiscard]] bool allows_vectors(int width, Footprints arrays) const;
  // Whether the arrays that are not in `splats` stay aligned as this loop, an outer one, moves.
  [[nodiscard]] bool keeps_alignment(int width, int arrays, std::uint32_t splats,
                                     int first_axis = 0) const;
  // A bit for each of the first arrays that is constant along axis 0.
  [[nodiscard]] std::uint32_t splats(int arrays) const;
  // Makes axis 0 count vectors, whose width is a power of two. Returns the elements left over.
  std::int64_t vectorize(int width);

  // An outer axis along which some array lies closer together than along axis 0; or else 0.
  [[nodiscard]] int crossing_axis() const;
  void swap_axes(int first, int second);

  // In the layout of cf::Loop.
  [[nodiscard]] const void* kernel_argument() const { return words_; }

 private:
  std::int64_t* axis_words(int axis) { return words_ + axis * (arrays_ + 1); }

  int rank_ = 0;
  int arrays_;
  std::int64_t words_[kMaxRank * (kMaxParameters + 2)];
};

// The elements in a vector of the widest array.
int vector_width(Footprints arrays);

// 32-bit indices are faster. The margin is for threads that step past the end.
constexpr bool needs_wide_index(std::int64_t reach) { return reach > (std::int64_t{1} << 30); }

}  // namespace cofactor::gpu
