// Carries batches from an injected program to the collector's process. Both ends come from one
// build, so the format is not versioned. Each message stands alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "gpu/tracer/agent/batch.hpp"

namespace cofactor::gpu::tracer {

constexpr uint32_t kGpuTopic = 0x475055;  // "GPU"

// Calls `send` with messages of at most `max_bytes`, which must be 128 KiB or more. Returns the
// number of operations, dropped ones too, that were not sent because `send` refused.
uint64_t send_batch(const Batch& batch, size_t max_bytes,
                    const std::function<bool(std::span<const std::byte>)>& send);

// Empty if the message is damaged, as it can be by a program that writes over shared memory.
std::optional<Batch> receive_batch(std::span<const std::byte> message);

}  // namespace cofactor::gpu::tracer
