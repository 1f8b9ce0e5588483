#pragma once

#include <memory>

#include "gpu/arrays/layout.hpp"
#include "gpu/runtime/buffer.hpp"
#include "gpu/runtime/device.hpp"

namespace cofactor::gpu {

// A layout over a shared buffer. Copying an Array makes a view.
struct Array : Layout {
  // Dense, with undefined contents.
  static Array empty(const Stream& stream, Type type, const Dims& shape);
  static Array zeros(Stream& stream, Type type, const Dims& shape);
  static Array mapped(Device& device, Type type, const Dims& shape, void* host);

  // The same memory under another layout.
  [[nodiscard]] Array with(const Layout& layout) const;
  // The first element's address, for work that is about to be queued on `stream`.
  cu::Address use_on(Stream& stream) const { return buffer->use_on(stream) + offset; }

  // May say yes for interleaved views that share no element.
  [[nodiscard]] bool overlaps(const Array& other) const;
  // Whether each index names the same bytes in both, so that one can be computed from the other.
  [[nodiscard]] bool coincides(const Array& other) const;

  std::shared_ptr<Buffer> buffer;
};

// Refuses an array that `what` cannot write.
void check_writable(const Array& array, const std::string& what);

}  // namespace cofactor::gpu
