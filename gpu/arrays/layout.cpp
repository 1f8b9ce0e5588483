#include "gpu/arrays/layout.hpp"

#include <algorithm>
#include <cstdlib>

#include "gpu/driver/error.hpp"

namespace cofactor::gpu {
namespace {

void check_shape(const Dims& shape) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) refuse("the shape {} has a negative extent", shape.text());
    if (__builtin_mul_overflow(count, std::max<std::int64_t>(extent, 1), &count) ||
        count > kMaxElements) {
      refuse("the shape {} is too large: the limit is 2^56 elements", shape.text());
    }
  }
}

Dims resolve_unknown_extent(const Layout& layout, const Dims& target) {
  Dims shape = target;
  const auto* unknown = std::find(target.begin(), target.end(), -1);
  const auto axis = static_cast<int>(unknown - target.begin());
  if (unknown != target.end()) shape[axis] = 1;
  check_shape(shape);
  if (unknown != target.end() && shape.product() > 0) {
    shape[axis] = layout.count() / shape.product();
  }
  if (shape.product() != layout.count()) {
    refuse("cannot reshape {} to {}: the numbers of elements differ", layout.shape.text(),
           target.text());
  }
  return shape;
}

// The axis that a view as another type rescales; -1 if there is no axis.
int axis_of_smallest_stride(const Layout& layout) {
  int best = -1;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (layout.shape[axis] <= 1 || layout.strides[axis] == 0) continue;
    if (best < 0 || std::abs(layout.strides[axis]) <= std::abs(layout.strides[best])) best = axis;
  }
  // A last axis of one element is as good as contiguous, as in a column of shape { n 1 }.
  const int last = layout.rank() - 1;
  if (best < 0 || layout.count() == 0) return last;
  return layout.shape[last] == 1 && layout.strides[last] == 1 ? last : best;
}

}  // namespace

Dims::Dims(std::span<const std::int64_t> values) {
  for (const std::int64_t value : values) push_back(value);
}

void Dims::push_back(std::int64_t value) {
  if (size_ == kMaxRank) refuse("an array can have at most {} axes", kMaxRank);
  values_[size_++] = value;
}

Dims Dims::without(int axis) const {
  Dims rest;
  for (int other = 0; other < size_; ++other) {
    if (other != axis) rest.push_back(values_[other]);
  }
  return rest;
}

std::string Dims::text() const {
  std::string text = "{ ";
  for (const std::int64_t value : *this) text += fmt::format("{} ", value);
  return text + "}";
}

int normalize_axis(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank)
    refuse("there is no axis {} in an array of rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

AxisSet axis_set(const Dims& axes, int rank) {
  AxisSet set = 0;
  for (const std::int64_t named : axes) {
    const int axis = normalize_axis(named, rank);
    if (has_axis(set, axis)) refuse("the axes {} name axis {} twice", axes.text(), axis);
    set |= AxisSet{1} << axis;
  }
  return set;
}

std::optional<Dims> broadcast_shapes(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return broadcast_shapes(b, a);
  Dims shape = a;
  for (int axis = 0; axis < b.size(); ++axis) {
    std::int64_t& extent = shape[a.size() - b.size() + axis];
    if (extent == 1) extent = b[axis];
    if (b[axis] != 1 && b[axis] != extent) return {};
  }
  check_shape(shape);
  return shape;
}

Layout Layout::dense(Type type, const Dims& shape) {
  check_shape(shape);
  // An initializer list would first clear all 16 axes.
  Layout layout;
  layout.type = type;
  layout.shape = layout.strides = shape;
  std::int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    layout.strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return layout;
}

bool Layout::repeats() const {
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] == 0) return count() > 0;
  }
  return false;
}

std::pair<std::int64_t, std::int64_t> Layout::byte_range() const {
  if (count() == 0) return {offset, offset};
  std::pair range{offset, offset + size_of(type)};
  for (int axis = 0; axis < rank(); ++axis) {
    const std::int64_t reach = (shape[axis] - 1) * strides[axis] * size_of(type);
    (reach < 0 ? range.first : range.second) += reach;
  }
  return range;
}

Layout Layout::sliced(std::int64_t named_axis, const Slice& slice) const {
  const int axis = normalize_axis(named_axis, rank());
  if (slice.step == 0) refuse("a slice's step cannot be 0");
  const std::int64_t extent = shape[axis];
  const std::int64_t step = std::clamp(slice.step, -kMaxElements, kMaxElements);
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = low + extent;
  const auto place = [&](std::int64_t end) {
    return std::clamp(end < 0 ? end + extent : end, low, high);
  };
  const auto [start, stop] = step > 0 ? std::pair{low, high} : std::pair{high, low};
  const std::int64_t from = slice.from ? place(*slice.from) : start;
  const std::int64_t to = slice.to ? place(*slice.to) : stop;
  const std::int64_t distance = step > 0 ? to - from : from - to;

  Layout view = *this;
  view.shape[axis] = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
  if (view.shape[axis] > 0) view.offset += from * strides[axis] * size_of(type);
  if (view.shape[axis] > 1) view.strides[axis] *= step;
  return view;
}

Layout Layout::indexed(std::int64_t named_axis, std::int64_t index) const {
  const int axis = normalize_axis(named_axis, rank());
  if (index < -shape[axis] || index >= shape[axis]) {
    refuse("index {} is outside axis {} of the shape {}", index, axis, shape.text());
  }
  const std::int64_t position = index < 0 ? index + shape[axis] : index;
  return {type, shape.without(axis), strides.without(axis),
          offset + position * strides[axis] * size_of(type)};
}

Layout Layout::permuted(const Dims& axes) const {
  if (axis_set(axes, rank()) != all_axes(rank())) {
    refuse("the axes {} leave out some of the array's {}", axes.text(), rank());
  }
  Layout view = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    const int source = normalize_axis(axes[axis], rank());
    view.shape[axis] = shape[source];
    view.strides[axis] = strides[source];
  }
  return view;
}

Layout Layout::transposed() const {
  Dims axes;
  for (int axis = rank() - 1; axis >= 0; --axis) axes.push_back(axis);
  return permuted(axes);
}

Layout Layout::broadcast_to(const Dims& target) const {
  check_shape(target);
  if (broadcast_shapes(shape, target) != target) {
    refuse("cannot broadcast the shape {} to {}", shape.text(), target.text());
  }
  Layout view{type, target, target, offset};
  const int padding = target.size() - rank();
  for (int axis = 0; axis < target.size(); ++axis) {
    const bool own = axis >= padding && shape[axis - padding] == target[axis];
    view.strides[axis] = own ? strides[axis - padding] : 0;
  }
  return view;
}

std::optional<Layout> Layout::reshaped(const Dims& target) const {
  Layout view = dense(type, resolve_unknown_extent(*this, target));
  view.offset = offset;
  if (is_dense()) return view;
  // From the last axis, each new axis is cut from a run of evenly spaced elements.
  int source = rank();
  std::int64_t run = 1;
  std::int64_t stride = 1;
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    const std::int64_t extent = view.shape[axis];
    while (run % extent != 0) {
      if (shape[--source] == 1) continue;
      if (run == 1) stride = strides[source];
      if (strides[source] != stride * run) return {};
      run *= shape[source];
    }
    view.strides[axis] = stride;
    stride *= extent;
    run /= extent;
  }
  return view;
}

Layout Layout::viewed_as(Type other) const {
  Layout view = *this;
  view.type = other;
  const int old_size = size_of(type);
  const int new_size = size_of(other);
  const auto refuse_view = [&](const std::string& cause) {
    refuse("cannot view this {} array of shape {} as {}: {}", name_of(type), shape.text(),
           name_of(other), cause);
  };
  if (old_size == new_size) return view;
  const int rescaled = axis_of_smallest_stride(*this);
  if (rescaled < 0) refuse_view("it has no axis to rescale");
  if (count() > 0 && shape[rescaled] > 1 && strides[rescaled] != 1) {
    refuse_view(fmt::format("axis {} has the smallest stride, and is not contiguous", rescaled));
  }
  if (shape[rescaled] * old_size % new_size != 0) {
    refuse_view(fmt::format("the {} bytes of axis {} do not divide by {}",
                            shape[rescaled] * old_size, rescaled, new_size));
  }
  bool aligned = offset % new_size == 0;
  for (int axis = 0; axis < rank(); ++axis) {
    if (axis != rescaled && shape[axis] > 1) aligned &= strides[axis] * old_size % new_size == 0;
    view.strides[axis] = strides[axis] * old_size / new_size;
  }
  if (!aligned && count() > 0) refuse_view("its elements would not be aligned");
  view.shape[rescaled] = shape[rescaled] * old_size / new_size;
  view.strides[rescaled] = 1;
  check_shape(view.shape);
  return view;
}

}  // namespace cofactor::gpu
