// What the C API's functions share: the table of handles, and the way in.
#pragma once

#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "gpu/api/cofactor_gpu.h"
#include "gpu/operations/signature.hpp"

namespace cofactor::gpu {

class Capture;
class Elementwise;
class Graph;
class Reduction;
class Scan;
class TuningLog;
class UserKernel;
namespace kmeans {
class KMeans;
}

struct DraftSignature {
  std::vector<Parameter> parameters;
  Options options;
};

class Handles {
 public:
  template <class... Objects>
  using ArrayOr = std::variant<std::monostate, Array, std::shared_ptr<Objects>...>;
  using Object = ArrayOr<Stream, Capture, Event, Graph, DraftSignature, Elementwise, Reduction,
                         Scan, UserKernel, TuningLog, kmeans::KMeans>;

  static Handles& all();

  template <class T>
  cofactor_gpu_handle add(T&& object) {
    Slot& slot = claim_slot();
    slot.object.emplace<std::remove_cvref_t<T>>(std::forward<T>(object));
    return slot.handle;
  }
  // False if the handle is not live.
  bool release(cofactor_gpu_handle handle);

  // Null if the handle is of another kind.
  template <class T>
  T* find(cofactor_gpu_handle handle) {
    if constexpr (std::is_same_v<T, Array>) {
      return std::get_if<Array>(&object_of(handle));
    } else {
      const auto* pointer = std::get_if<std::shared_ptr<T>>(&object_of(handle));
      return pointer == nullptr ? nullptr : pointer->get();
    }
  }

  std::mutex mutex;

 private:
  struct Slot {
    cofactor_gpu_handle handle = 0;  // The slot's index, under a count of its uses.
    Object object;
  };

  Slot* live_slot(cofactor_gpu_handle handle) {
    const auto index = static_cast<std::uint32_t>(handle);
    Slot* slot = index < slots_.size() ? slots_[index].get() : nullptr;
    return slot != nullptr && slot->handle == handle && slot->object.index() != 0 ? slot : nullptr;
  }

  Object& object_of(cofactor_gpu_handle handle) {
    Slot* slot = live_slot(handle);
    if (slot == nullptr) fail(ErrorKind::kDisposed, "a GPU object was used after it was disposed");
    return slot->object;
  }

  Slot& claim_slot();

  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<std::uint32_t> vacant_;
};

template <class T>
T& object_at(cofactor_gpu_handle handle) {
  T* object = Handles::all().find<T>(handle);
  if (object == nullptr) refuse("a GPU object of the wrong kind was given");
  return *object;
}

template <class T, class... Arguments>
cofactor_gpu_handle make_handle(Arguments&&... arguments) {
  return Handles::all().add(std::make_shared<T>(std::forward<Arguments>(arguments)...));
}

inline cofactor_gpu_handle array_handle(Array&& array) {
  return Handles::all().add(std::move(array));
}
inline Array& array_at(cofactor_gpu_handle handle) { return object_at<Array>(handle); }
Stream& stream_at(cofactor_gpu_handle handle);

Operand operand_from(const cofactor_gpu_value& value);
std::span<const char> bytes_from(const cofactor_gpu_value* values, std::int64_t index);
Dims dims_from(const std::int64_t* values, std::int64_t count);
std::string text_from(const char* text);

template <class Enum>
Enum enum_from(std::int64_t number, int count, const char* what) {
  if (number < 0 || number >= count) refuse("there is no {} number {}", what, number);
  return static_cast<Enum>(number);
}

// Records the exception in flight as the last error.
cofactor_gpu_result report_exception() noexcept;

template <class Body>
cofactor_gpu_result guarded(Body body) noexcept {
  try {
    const std::lock_guard lock(Handles::all().mutex);
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return 0;
    } else {
      return static_cast<cofactor_gpu_result>(body());
    }
  } catch (...) {
    return report_exception();
  }
}

}  // namespace cofactor::gpu
