// Where an array's elements lie in its buffer, and the views of it. Nothing here touches a GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <span>
#include <string>

#include "gpu/arrays/element_type.hpp"

namespace cofactor::gpu {

constexpr int kMaxRank = 16;
constexpr std::int64_t kMaxElements = std::int64_t{1} << 56;

// One number for each axis, held in place so that a small operation allocates nothing for it.
// For the same reason unused axes are not cleared, and few of them are copied.
class Dims {
 public:
  Dims() noexcept {}
  Dims(const Dims& other) noexcept { *this = other; }
  Dims& operator=(const Dims& other) noexcept {
    if (this == &other) return *this;
    size_ = other.size_;
    // A fixed size is copied without a call.
    std::memcpy(values_, other.values_, sizeof(std::int64_t[kUsualRank]));
    for (int axis = kUsualRank; axis < size_; ++axis) values_[axis] = other.values_[axis];
    return *this;
  }
  Dims(std::initializer_list<std::int64_t> values) : Dims(std::span(values)) {}
  explicit Dims(std::span<const std::int64_t> values);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const std::int64_t* begin() const { return values_; }
  [[nodiscard]] const std::int64_t* end() const { return values_ + size_; }
  std::int64_t operator[](int axis) const { return values_[axis]; }
  std::int64_t& operator[](int axis) { return values_[axis]; }
  bool operator==(const Dims& other) const {
    // With a predicate this stays a short loop, and not a call to memcmp.
    return std::equal(begin(), end(), other.begin(), other.end(),
                      [](auto a, auto b) { return a == b; });
  }

  void push_back(std::int64_t value);
  [[nodiscard]] Dims without(int axis) const;
  [[nodiscard]] std::int64_t product() const {
    return std::accumulate(begin(), end(), std::int64_t{1}, std::multiplies());
  }
  // As Factor writes it: { 2 3 }.
  [[nodiscard]] std::string text() const;

 private:
  static constexpr int kUsualRank = 4;

  int size_ = 0;
  std::int64_t values_[kMaxRank];
};

// Python's slice: a missing end means as far as the step leads, and ends are clamped.
struct Slice {
  std::optional<std::int64_t> from;
  std::optional<std::int64_t> to;
  std::int64_t step = 1;
};

struct Layout {
  // Row-major. Refuses a negative extent and more than kMaxElements.
  static Layout dense(Type type, const Dims& shape);

  [[nodiscard]] int rank() const { return shape.size(); }
  [[nodiscard]] std::int64_t count() const { return shape.product(); }
  [[nodiscard]] std::int64_t bytes() const { return count() * size_of(type); }
  [[nodiscard]] bool is_dense() const {
    std::int64_t stride = 1;
    for (int axis = rank() - 1; axis >= 0; --axis) {
      if (shape[axis] != 1 && strides[axis] != stride) return count() == 0;
      stride *= shape[axis];
    }
    return true;
  }
  // Whether several indices name one element, as after broadcasting.
  [[nodiscard]] bool repeats() const;
  // The bytes [first, second) of the buffer that hold every element.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> byte_range() const;

  [[nodiscard]] Layout sliced(std::int64_t axis, const Slice& slice) const;
  // Drops the axis. A negative index counts from the end.
  [[nodiscard]] Layout indexed(std::int64_t axis, std::int64_t index) const;
  [[nodiscard]] Layout permuted(const Dims& axes) const;
  [[nodiscard]] Layout transposed() const;
  [[nodiscard]] Layout broadcast_to(const Dims& target) const;
  // Nothing if the elements would have to move. One extent may be -1.
  [[nodiscard]] std::optional<Layout> reshaped(const Dims& target) const;
  // The same bytes as another type, rescaling the axis of smallest stride.
  [[nodiscard]] Layout viewed_as(Type other) const;

  bool operator==(const Layout&) const = default;

  Type type = Type::kFloat32;
  Dims shape;
  Dims strides;             // In elements.
  std::int64_t offset = 0;  // Of the first element, in bytes.
};

// Counts a negative axis from the end, and refuses one that does not exist.
int normalize_axis(std::int64_t axis, int rank);

// Bit k stands for axis k.
using AxisSet = std::uint32_t;
constexpr AxisSet all_axes(int rank) { return (AxisSet{1} << rank) - 1; }
constexpr bool has_axis(AxisSet axes, int axis) { return ((axes >> axis) & 1) != 0; }
// Refuses an axis named twice.
AxisSet axis_set(const Dims& axes, int rank);

// The shape that both stretch to, with axes matched from the last.
std::optional<Dims> broadcast_shapes(const Dims& a, const Dims& b);

}  // namespace cofactor::gpu
