#include "gpu/runtime/device.hpp"

#include <algorithm>
#include <array>

namespace cofactor::gpu {
namespace {

std::pair<std::size_t, std::size_t> free_and_total_bytes(const Device& device) {
  device.activate();
  std::pair<std::size_t, std::size_t> bytes;
  cu::check(cu::driver().memory_info(&bytes.first, &bytes.second), "asking for the GPU's memory");
  return bytes;
}

}  // namespace

int Device::count() {
  int count = 0;
  cu::check(cu::driver().device_count(&count), "counting GPUs", ErrorKind::kNoSuchDevice);
  return count;
}

Device& Device::get(std::int64_t index) {
  // Never destroyed: the driver may be gone by the time that destructors run.
  static auto& devices = *new std::vector<std::unique_ptr<Device>>(count());
  if (index < 0 || index >= std::ssize(devices)) {
    fail(ErrorKind::kNoSuchDevice, "there is no GPU number {}: this machine has {}, counted from 0",
         index, devices.size());
  }
  if (!devices[index]) devices[index] = std::make_unique<Device>(static_cast<int>(index));
  return *devices[index];
}

Device::Device(int index) : index_(index) {
  const cu::Driver& api = cu::driver();
  const auto check = [](cu::Result result) {
    cu::check(result, "opening the GPU", ErrorKind::kNoSuchDevice);
  };
  int device = 0;
  check(api.device_get(&device, index));
  std::array<char, 256> name{};
  check(api.device_name(name.data(), name.size(), device));
  name_ = name.data();
  const auto attribute = [&](int which) {
    int value = 0;
    check(api.device_attribute(&value, which, device));
    return value;
  };
  limits_ = {attribute(cu::kComputeMajor) * 10 + attribute(cu::kComputeMinor),
             attribute(cu::kMultiprocessorCount), attribute(cu::kThreadsPerMultiprocessor),
             attribute(cu::kSharedBytesPerBlockOptIn)};
  check(api.retain_primary_context(&context_, device));
  streams_.push_back(std::make_unique<Stream>(*this, Stream::Role::kDefault, 0));
}

void Device::activate() const {
  // Asked each time, since a foreign library may have switched contexts.
  cu::Context current = nullptr;
  cu::driver().get_context(&current);
  if (current != context_) cu::check(cu::driver().set_context(context_), "selecting the GPU");
}

void Device::synchronize() const {
  if (capturing()) refuse("cannot wait for the whole GPU while a graph is being captured");
  activate();
  cu::check(cu::driver().synchronize_context(), "waiting for the GPU", ErrorKind::kKernelFault);
}

std::size_t Device::free_bytes() const { return free_and_total_bytes(*this).first; }

std::size_t Device::total_bytes() const { return free_and_total_bytes(*this).second; }

std::shared_ptr<Stream> Device::borrow_stream(Stream::Role role) {
  const auto idle = std::find_if(idle_streams_.begin(), idle_streams_.end(),
                                 [&](const Stream* stream) { return stream->role() == role; });
  Stream* stream = nullptr;
  if (idle == idle_streams_.end()) {
    streams_.push_back(std::make_unique<Stream>(*this, role, streams_.size()));
    stream = streams_.back().get();
  } else {
    stream = *idle;
    idle_streams_.erase(idle);
  }
  return {stream, [this](Stream* returned) { idle_streams_.push_back(returned); }};
}

bool Device::capturing() const {
  return std::any_of(streams_.begin(), streams_.end(),
                     [](const auto& stream) { return stream->capturing(); });
}

}  // namespace cofactor::gpu
