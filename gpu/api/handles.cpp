#include "gpu/api/handles.hpp"

#include "gpu/runtime/graph.hpp"

namespace cofactor::gpu {
namespace {

constexpr std::int64_t kOneUse = std::int64_t{1} << 32;
constexpr std::int64_t kHandleLimit = std::int64_t{1} << 59;

std::string& last_error() {
  thread_local std::string message;
  return message;
}

}  // namespace

Handles& Handles::all() {
  static auto& handles = *new Handles;
  return handles;
}

Handles::Slot& Handles::claim_slot() {
  if (vacant_.empty()) {
    slots_.push_back(std::make_unique<Slot>());
    slots_.back()->handle = std::ssize(slots_) - 1;
    vacant_.push_back(slots_.size() - 1);
  }
  Slot& slot = *slots_[vacant_.back()];
  vacant_.pop_back();
  slot.handle += kOneUse;
  return slot;
}

bool Handles::release(cofactor_gpu_handle handle) {
  Slot* slot = live_slot(handle);
  if (slot == nullptr) return false;
  slot->object.emplace<std::monostate>();
  if (handle + kOneUse < kHandleLimit) vacant_.push_back(static_cast<std::uint32_t>(handle));
  return true;
}

Stream& stream_at(cofactor_gpu_handle handle) {
  if (handle == 0) return Device::get(0).default_stream();
  if (const Capture* capture = Handles::all().find<Capture>(handle)) return capture->stream();
  return object_at<Stream>(handle);
}

Operand operand_from(const cofactor_gpu_value& value) {
  switch (value.kind) {
    case COFACTOR_GPU_ARRAY:
      return array_at(value.integer);
    case COFACTOR_GPU_BOOL:
      return Scalar::boolean(value.integer != 0);
    case COFACTOR_GPU_SIGNED:
      return Scalar::integer(value.integer);
    case COFACTOR_GPU_UNSIGNED:
      return Scalar::integer(static_cast<std::uint64_t>(value.integer));
    case COFACTOR_GPU_REAL:
      return Scalar::real(value.re);
    case COFACTOR_GPU_COMPLEX:
      return Scalar::complex(value.re, value.im);
    default:
      refuse("an argument must be a GPU array or a number, not host memory");
  }
}

std::span<const char> bytes_from(const cofactor_gpu_value* values, std::int64_t index) {
  return {reinterpret_cast<const char*>(values) + values[index].integer,
          static_cast<std::size_t>(values[index].re)};
}

Dims dims_from(const std::int64_t* values, std::int64_t count) {
  if (count < 0) refuse("the number of axes is negative");
  return Dims(std::span(values, count));
}

std::string text_from(const char* text) { return text == nullptr ? "" : text; }

cofactor_gpu_result report_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    last_error() = error.what();
    return -static_cast<int>(error.kind());
  } catch (const std::bad_alloc&) {
    last_error() = "no host memory";
    return -COFACTOR_GPU_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    last_error() = error.what();
    return -COFACTOR_GPU_INVALID_ARGUMENT;
  }
}

extern "C" {

const char* cofactor_gpu_last_error() { return last_error().c_str(); }

cofactor_gpu_result cofactor_gpu_release(cofactor_gpu_handle handle) {
  return guarded([&] {
    if (!Handles::all().release(handle)) fail(ErrorKind::kDisposed, "it was already disposed");
  });
}

void cofactor_gpu_finalize(void* handle) {
  guarded([&] { Handles::all().release(reinterpret_cast<cofactor_gpu_handle>(handle)); });
}
}

}  // namespace cofactor::gpu
