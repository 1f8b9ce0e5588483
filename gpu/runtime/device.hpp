#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/driver/driver.hpp"
#include "gpu/runtime/pool.hpp"
#include "gpu/runtime/stream.hpp"

namespace cofactor::gpu {

// What a launch's plan depends on. The defaults are an H100's.
struct DeviceLimits {
  int architecture = 90;
  int multiprocessors = 132;
  int threads_per_multiprocessor = 2048;
  int shared_bytes_per_block = 227 * 1024;

  [[nodiscard]] std::int64_t resident_threads() const {
    return std::int64_t{multiprocessors} * threads_per_multiprocessor;
  }
};

// A GPU, through its primary context. Devices and their streams live until the process ends.
// Nothing in gpu/ locks: the C API lets one thread in at a time.
class Device {
 public:
  static int count();
  static Device& get(std::int64_t index);

  explicit Device(int index);

  // Makes this the calling thread's device.
  void activate() const;
  void synchronize() const;

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  [[nodiscard]] std::size_t free_bytes() const;
  [[nodiscard]] std::size_t total_bytes() const;
  Pool& pool() { return pool_; }

  // CUDA's legacy stream: its work is ordered with that of every other stream.
  Stream& default_stream() { return *streams_.front(); }
  // The stream goes back to the device, with any work still queued, when the pointer is dropped.
  std::shared_ptr<Stream> borrow_stream(Stream::Role role);

  [[nodiscard]] bool capturing() const;

 private:
  int index_;
  cu::Context context_ = nullptr;
  std::string name_;
  DeviceLimits limits_;
  Pool pool_{*this};
  std::vector<std::unique_ptr<Stream>> streams_;
  std::vector<Stream*> idle_streams_;
};

}  // namespace cofactor::gpu
