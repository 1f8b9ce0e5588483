#include "gpu/operations/loop.hpp"

#include <bit>
#include <cstdlib>

namespace cofactor::gpu {

Footprint Footprint::of(const Layout& layout, std::uint64_t address, const Dims& shape) {
  Footprint footprint;
  footprint.set(layout, address, shape);
  return footprint;
}

void Footprint::set(const Layout& layout, std::uint64_t start, const Dims& shape) {
  address = start;
  element_size = size_of(layout.type);
  const int padding = shape.size() - layout.rank();
  for (int axis = 0; axis < shape.size(); ++axis) {
    const bool moves = axis >= padding && layout.shape[axis - padding] != 1;
    strides[axis] = moves ? layout.strides[axis - padding] : 0;
  }
}

Loop::Loop(const Dims& shape, AxisSet axes, Footprints arrays, int lead)
    : arrays_(static_cast<int>(arrays.size())) {
  // An axis that the lead does not move along goes outside the others.
  const auto spacing = [&](int axis) {
    return static_cast<std::uint64_t>(std::abs(arrays[lead].strides[axis]) - 1);
  };
  int order[kMaxRank];
  int count = 0;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (!has_axis(axes, axis) || shape[axis] == 1) continue;
    int place = count++;
    for (; lead != kKeepOrder && place > 0 && spacing(order[place - 1]) > spacing(axis); --place) {
      order[place] = order[place - 1];
    }
    order[place] = axis;
  }

  for (const int axis : std::span(order, count)) {
    bool merges = rank_ > 0;
    for (int array = 0; merges && array < arrays_; ++array) {
      merges = arrays[array].strides[axis] == stride(rank_ - 1, array) * extent(rank_ - 1);
    }
    if (merges) {
      axis_words(rank_ - 1)[0] *= shape[axis];
      continue;
    }
    std::int64_t* words = axis_words(rank_++);
    words[0] = shape[axis];
    for (int array = 0; array < arrays_; ++array) words[1 + array] = arrays[array].strides[axis];
  }
  if (rank_ == 0) {
    rank_ = 1;
    words_[0] = 1;
    std::fill_n(words_ + 1, arrays_, 0);
  }
}

Loop::Loop(std::int64_t count, int arrays) : rank_(1), arrays_(arrays) {
  words_[0] = count;
  std::fill_n(words_ + 1, arrays, 1);
}

std::int64_t Loop::positions() const {
  std::int64_t positions = 1;
  for (int axis = 0; axis < rank_; ++axis) positions *= extent(axis);
  return positions;
}

std::int64_t Loop::reach() const {
  std::int64_t reach = positions();
  for (int array = 0; array < arrays_; ++array) {
    std::int64_t span = 0;
    for (int axis = 0; axis < rank_; ++axis) span += extent(axis) * std::abs(stride(axis, array));
    reach = std::max(reach, span);
  }
  return reach;
}

bool Loop::allows_vectors(int width, Footprints arrays) const {
  const auto count = static_cast<int>(arrays.size());
  for (int array = 0; array < count; ++array) {
    if (stride(0, array) == 0) continue;
    const int vector_bytes = width * arrays[array].element_size;
    if (stride(0, array) != 1 || (arrays[array].address & (vector_bytes - 1)) != 0) return false;
  }
  return extent(0) >= width && keeps_alignment(width, count, splats(count), 1);
}

bool Loop::keeps_alignment(int width, int arrays, std::uint32_t splats, int first_axis) const {
  for (int axis = first_axis; axis < rank_; ++axis) {
    for (int array = 0; array < arrays; ++array) {
      if (!has_axis(splats, array) && stride(axis, array) % width != 0) return false;
    }
  }
  return true;
}

std::uint32_t Loop::splats(int arrays) const {
  std::uint32_t splats = 0;
  for (int array = 0; array < arrays; ++array) splats |= (stride(0, array) == 0 ? 1U : 0U) << array;
  return splats;
}

std::int64_t Loop::vectorize(int width) {
  const std::int64_t tail = words_[0] & (width - 1);
  words_[0] >>= std::countr_zero(static_cast<unsigned>(width));
  for (int array = 0; array < arrays_; ++array) words_[1 + array] *= width;
  return tail;
}

int Loop::crossing_axis() const {
  for (int array = 0; array < arrays_; ++array) {
    int closest = 0;
    for (int axis = 1; axis < rank_; ++axis) {
      const std::int64_t spacing = std::abs(stride(axis, array));
      if (spacing != 0 && spacing < std::abs(stride(closest, array))) closest = axis;
    }
    if (closest != 0) return closest;
  }
  return 0;
}

void Loop::swap_axes(int first, int second) {
  if (first != second)
    std::swap_ranges(axis_words(first), axis_words(first + 1), axis_words(second));
}

int vector_width(Footprints arrays) {
  int widest = 1;
  for (const Footprint& array : arrays) widest = std::max(widest, array.element_size);
  return kVectorBytes / widest;
}

}  // namespace cofactor::gpu
