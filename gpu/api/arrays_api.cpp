#include "gpu/api/handles.hpp"
#include "gpu/arrays/npy.hpp"
#include "gpu/operations/ready_made.hpp"

namespace cofactor::gpu {
namespace {

template <class Change>
cofactor_gpu_result view_handle(cofactor_gpu_handle handle, Change change) {
  return guarded([&] {
    const Array& array = array_at(handle);
    return array_handle(array.with(change(array)));
  });
}

std::optional<std::int64_t> slice_end(const cofactor_gpu_value& end) {
  if (end.kind == COFACTOR_GPU_SIGNED) return end.integer;
  if (end.kind != COFACTOR_GPU_BOOL || end.integer != 0)
    refuse("a slice's ends must be 64-bit integers or f");
  return {};
}

const Array& array_of_size(cofactor_gpu_handle handle, const void* host, std::int64_t bytes) {
  const Array& array = array_at(handle);
  if (bytes != array.bytes() || (host == nullptr && bytes > 0)) {
    fail(ErrorKind::kCopyFailed, "cannot copy between {} bytes on the host and {} on the GPU",
         bytes, array.bytes());
  }
  return array;
}

}  // namespace

extern "C" {

cofactor_gpu_result cofactor_gpu_empty(cofactor_gpu_handle stream, int64_t type,
                                       const int64_t* shape, int64_t rank) {
  return guarded([&] {
    return array_handle(
        Array::empty(stream_at(stream), type_numbered(type), dims_from(shape, rank)));
  });
}

cofactor_gpu_result cofactor_gpu_map(cofactor_gpu_handle stream, int64_t type, void* host,
                                     int64_t count) {
  return guarded([&] {
    return array_handle(
        Array::mapped(stream_at(stream).device(), type_numbered(type), {count}, host));
  });
}

cofactor_gpu_result cofactor_gpu_unmap(cofactor_gpu_handle array) {
  return guarded([&] { array_at(array).buffer->unmap(); });
}

cofactor_gpu_result cofactor_gpu_type(cofactor_gpu_handle array) {
  return guarded([&] { return array_at(array).type; });
}

cofactor_gpu_result cofactor_gpu_layout(cofactor_gpu_handle array, int64_t* shape,
                                        int64_t* strides) {
  return guarded([&] {
    const Layout& layout = array_at(array);
    std::copy(layout.shape.begin(), layout.shape.end(), shape);
    std::copy(layout.strides.begin(), layout.strides.end(), strides);
    return layout.rank();
  });
}

cofactor_gpu_result cofactor_gpu_slice(cofactor_gpu_handle array, int64_t axis,
                                       const cofactor_gpu_value* ends, int64_t step) {
  return view_handle(array, [&](const Layout& layout) {
    return layout.sliced(axis, {slice_end(ends[0]), slice_end(ends[1]), step});
  });
}

cofactor_gpu_result cofactor_gpu_index(cofactor_gpu_handle array, int64_t axis, int64_t index) {
  return view_handle(array, [&](const Layout& layout) { return layout.indexed(axis, index); });
}

cofactor_gpu_result cofactor_gpu_permute(cofactor_gpu_handle array, const int64_t* axes,
                                         int64_t rank) {
  return view_handle(array,
                     [&](const Layout& layout) { return layout.permuted(dims_from(axes, rank)); });
}

cofactor_gpu_result cofactor_gpu_broadcast(cofactor_gpu_handle array, const int64_t* shape,
                                           int64_t rank) {
  return view_handle(
      array, [&](const Layout& layout) { return layout.broadcast_to(dims_from(shape, rank)); });
}

cofactor_gpu_result cofactor_gpu_view(cofactor_gpu_handle array, int64_t type) {
  return view_handle(array,
                     [&](const Layout& layout) { return layout.viewed_as(type_numbered(type)); });
}

cofactor_gpu_result cofactor_gpu_reshape(cofactor_gpu_handle stream, cofactor_gpu_handle array,
                                         const int64_t* shape, int64_t rank) {
  return guarded([&] {
    return array_handle(reshape(stream_at(stream), array_at(array), dims_from(shape, rank)));
  });
}

cofactor_gpu_result cofactor_gpu_upload(cofactor_gpu_handle stream, cofactor_gpu_handle array,
                                        const void* host, int64_t bytes) {
  return guarded([&] { upload(stream_at(stream), array_of_size(array, host, bytes), host); });
}

cofactor_gpu_result cofactor_gpu_download(cofactor_gpu_handle stream, cofactor_gpu_handle array,
                                          void* host, int64_t bytes) {
  return guarded([&] { download(stream_at(stream), array_of_size(array, host, bytes), host); });
}

cofactor_gpu_result cofactor_gpu_load_npy(cofactor_gpu_handle stream, const char* path) {
  return guarded([&] {
    Stream& queue = stream_at(stream);
    const HostArray host = read_npy(text_from(path));
    const Array flat = Array::empty(queue, host.layout.type, {host.layout.count()});
    upload(queue, flat, host.bytes.data());
    return array_handle(flat.with(host.layout));
  });
}

cofactor_gpu_result cofactor_gpu_save_npy(cofactor_gpu_handle stream, cofactor_gpu_handle array,
                                          const char* path) {
  return guarded([&] {
    const Array dense = densified(stream_at(stream), array_at(array));
    HostArray host{Layout::dense(dense.type, dense.shape), std::vector<char>(dense.bytes())};
    download(stream_at(stream), dense, host.bytes.data());
    write_npy(text_from(path), host);
  });
}

cofactor_gpu_result cofactor_gpu_encode(int64_t type, const cofactor_gpu_value* value, void* host,
                                        int64_t offset) {
  static const auto& label = *new std::string("copying to the GPU");
  return guarded([&] {
    const Operand number = operand_from(*value);
    if (number.array != nullptr) refuse("{}: an element must be a number", label);
    number.scalar.encode(type_numbered(type), static_cast<char*>(host) + offset, label);
  });
}

double cofactor_gpu_half_value(uint16_t bits) { return half_to_double(bits); }
}

}  // namespace cofactor::gpu
