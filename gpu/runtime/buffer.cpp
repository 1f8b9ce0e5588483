#include "gpu/runtime/buffer.hpp"

#include <algorithm>
#include <utility>

#include "gpu/runtime/device.hpp"

namespace cofactor::gpu {

std::shared_ptr<Buffer> Buffer::allocate(const Stream& stream, std::size_t bytes) {
  return std::make_shared<Buffer>(stream, bytes);
}

Buffer::Buffer(const Stream& stream, std::size_t bytes)
    : device_(stream.device()), block_(bytes > 0 ? device_.pool().take(stream, bytes) : Block()) {}

std::shared_ptr<Buffer> Buffer::map(Device& device, void* host, std::size_t bytes) {
  auto buffer = std::make_shared<Buffer>(device);
  if (bytes == 0) return buffer;
  if (device.capturing()) refuse("cannot map a host array while a graph is being captured");
  device.activate();
  const cu::Result result = cu::driver().register_host(host, bytes, cu::kRegisterPortableAndMapped);
  if (result == cu::kAlreadyRegistered) refuse("this host array is already mapped");
  cu::check(result, "mapping a host array");
  buffer->host_ = host;
  cu::check(cu::driver().host_address(&buffer->block_.address, host, 0), "mapping a host array");
  return buffer;
}

Buffer::~Buffer() {
  if (host_ != nullptr) cu::driver().unregister_host(host_);
  if (block_.slab != nullptr) device_.pool().give_back(std::move(block_));
}

void Buffer::unmap() {
  if (block_.slab != nullptr) refuse("this array is not mapped host memory");
  unmapped_ = true;
  last_user_ = nullptr;
  void* host = std::exchange(host_, nullptr);
  if (host == nullptr) return;
  device_.activate();
  cu::Result waited = cu::kSuccess;
  for (const Stream* user : block_.users) {
    waited = std::max(waited, cu::driver().synchronize_stream(user->handle()));
  }
  const cu::Result unregistered = cu::driver().unregister_host(host);
  cu::check(waited, "waiting for the GPU", ErrorKind::kKernelFault);
  cu::check(unregistered, "unmapping a host array");
}

void Buffer::add_user(Stream& stream) {
  if (unmapped_) fail(ErrorKind::kDisposed, "this array's host memory is no longer mapped");
  if (&stream.device() != &device_) {
    refuse("the array is on GPU {}, but the work is for GPU {}", device_.index(),
           stream.device().index());
  }
  if (stream.capturing()) {
    stream.captured_->push_back(shared_from_this());
    return;
  }
  if (std::find(block_.users.begin(), block_.users.end(), &stream) == block_.users.end()) {
    for (Stream* former : block_.former_users) stream.follow(*former);
    block_.users.push_back(&stream);
  }
  last_user_ = &stream;
}

}  // namespace cofactor::gpu
