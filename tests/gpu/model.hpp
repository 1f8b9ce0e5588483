// A CPU model of views that knows nothing of strides: it lists, for each element in row-major
// order, its position in the base array.
#pragma once

#include <numeric>
#include <random>
#include <vector>

#include "gpu/arrays/layout.hpp"

namespace cofactor::gpu {

using Indices = std::vector<std::int64_t>;

inline Indices unravel(std::int64_t flat, const Dims& shape) {
  Indices index(shape.size());
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    index[axis] = flat % shape[axis];
    flat /= shape[axis];
  }
  return index;
}

// An axis of extent 1 ignores its index.
inline std::int64_t ravel(const Indices& index, const Dims& shape) {
  std::int64_t flat = 0;
  for (int axis = 0; axis < shape.size(); ++axis)
    flat = flat * shape[axis] + index[axis] % shape[axis];
  return flat;
}

struct ModelView {
  explicit ModelView(const Layout& dense)
      : layout(dense), shape(dense.shape), places(dense.count()) {
    std::iota(places.begin(), places.end(), 0);
  }

  // `source` turns an index of the new view into one of the old.
  template <class Source>
  void remap(const Dims& new_shape, Source source) {
    Indices moved(new_shape.product());
    for (std::size_t flat = 0; flat < moved.size(); ++flat) {
      Indices index = unravel(static_cast<std::int64_t>(flat), new_shape);
      source(index);
      moved[flat] = places[ravel(index, shape)];
    }
    places = moved;
    shape = new_shape;
  }

  // `count` elements from `first`.
  void slice(int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
    const std::int64_t end = first + count * step;
    layout = layout.sliced(axis, {first, end < 0 ? std::nullopt : std::optional(end), step});
    Dims sliced = shape;
    sliced[axis] = count;
    remap(sliced, [&](Indices& index) { index[axis] = first + index[axis] * step; });
  }

  void swap_axes(int a, int b) {
    Dims axes;
    for (int axis = 0; axis < shape.size(); ++axis) axes.push_back(axis);
    std::swap(axes[a], axes[b]);
    layout = layout.permuted(axes);
    Dims swapped = shape;
    std::swap(swapped[a], swapped[b]);
    remap(swapped, [&](Indices& index) { std::swap(index[a], index[b]); });
  }

  void take(int axis, std::int64_t position) {
    layout = layout.indexed(axis, position - shape[axis]);
    remap(shape.without(axis),
          [&](Indices& index) { index.insert(index.begin() + axis, position); });
  }

  // Splits the axis, or merges it with the next, if that needs no copy.
  void try_reshape(int axis, std::int64_t factor) {
    Dims target;
    for (int old = 0; old < shape.size(); ++old) {
      std::int64_t extent = shape[old];
      if (old == axis && extent % factor == 0 && shape.size() < 5) {
        target.push_back(factor);
        extent /= factor;
      } else if (old == axis && old + 1 < shape.size()) {
        extent *= shape[++old];
      }
      target.push_back(extent);
    }
    if (const std::optional<Layout> view = layout.reshaped(target)) {
      layout = *view;
      shape = target;
    }
  }

  void change_at_random(std::mt19937& random) {
    const auto below = [&](std::int64_t limit) { return static_cast<int>(random() % limit); };
    const int axis = below(shape.size());
    const std::int64_t extent = shape[axis];
    const int choice = below(6);
    if (choice == 0) swap_axes(axis, below(shape.size()));
    if (choice == 1 && shape.size() > 1 && extent < 8) take(axis, below(extent));
    if (choice == 2) try_reshape(axis, 1 + below(4));
    if (choice == 3) slice(axis, extent - 1, extent, -1);
    if (choice >= 4) {
      const std::int64_t step = below(2) == 0 ? 1 : 1 + below(3);
      const std::int64_t first = below(2) == 0 ? 0 : below((extent + 1) / 2);
      const std::int64_t most = (extent - 1 - first) / step + 1;
      const std::int64_t count = most - below((most + 1) / 2);
      const bool backward = below(4) == 0;
      slice(axis, backward ? first + (count - 1) * step : first, count, backward ? -step : step);
    }
  }

  Layout layout;  // What is under test.
  Dims shape;
  Indices places;
};

}  // namespace cofactor::gpu
