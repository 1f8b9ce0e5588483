#include "gpu/arrays/array.hpp"

namespace cofactor::gpu {

Array Array::empty(const Stream& stream, Type type, const Dims& shape) {
  Array array;
  static_cast<Layout&>(array) = Layout::dense(type, shape);
  array.buffer = Buffer::allocate(stream, array.bytes());
  return array;
}

Array Array::zeros(Stream& stream, Type type, const Dims& shape) {
  Array array = empty(stream, type, shape);
  stream.zero(array.use_on(stream), array.bytes());
  return array;
}

Array Array::mapped(Device& device, Type type, const Dims& shape, void* host) {
  const Layout layout = Layout::dense(type, shape);
  const Array array{layout, Buffer::map(device, host, layout.bytes())};
  return array.with(layout);
}

Array Array::with(const Layout& layout) const {
  // Only mapped memory can start at an odd address.
  if (layout.count() > 0 && (buffer->address() + layout.offset) % size_of(layout.type) != 0) {
    refuse("this host memory is not aligned to the {} bytes of a {}", size_of(layout.type),
           name_of(layout.type));
  }
  return {layout, buffer};
}

bool Array::overlaps(const Array& other) const {
  if (buffer != other.buffer) return false;
  const auto [first, last] = byte_range();
  const auto [other_first, other_last] = other.byte_range();
  return first < other_last && other_first < last;
}

bool Array::coincides(const Array& other) const {
  return buffer == other.buffer && offset == other.offset && shape == other.shape &&
         strides == other.strides && size_of(type) == size_of(other.type);
}

void check_writable(const Array& array, const std::string& what) {
  if (array.repeats()) refuse("{}: a broadcast view cannot be written", what);
}

}  // namespace cofactor::gpu
