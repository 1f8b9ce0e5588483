#pragma once

#include <memory>

#include "gpu/runtime/pool.hpp"

namespace cofactor::gpu {

// Memory that kernels can address: a block of the pool, or mapped host memory. An array, its views
// and the graphs that use it share one.
class Buffer : public std::enable_shared_from_this<Buffer> {
 public:
  static std::shared_ptr<Buffer> allocate(const Stream& stream, std::size_t bytes);
  // The host's bytes must stay where they are until unmap().
  static std::shared_ptr<Buffer> map(Device& device, void* host, std::size_t bytes);

  explicit Buffer(Device& device) : device_(device) {}
  Buffer(const Stream& stream, std::size_t bytes);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  // The address, for work that is about to be queued on `stream`.
  cu::Address use_on(Stream& stream) {
    if (&stream != last_user_) add_user(stream);
    return block_.address;
  }

  // Waits for the device, then unregisters. Deferral does not hold this back.
  void unmap();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] cu::Address address() const { return block_.address; }

 private:
  void add_user(Stream& stream);

  Device& device_;
  Block block_;
  Stream* last_user_ = nullptr;
  void* host_ = nullptr;
  bool unmapped_ = false;
};

}  // namespace cofactor::gpu
