#include "gpu/tracer/cupti/records.hpp"

#include <cstdlib>

#include "gpu/tracer/agent/clock.hpp"

namespace cofactor::gpu::tracer {
namespace {

using proto::GpuKind;

GpuKind kind_of_copy(uint8_t copy_kind) {
  switch (copy_kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return GpuKind::kCopyToDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return GpuKind::kCopyToHost;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return GpuKind::kCopyPeer;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN:
      return GpuKind::kCopyOther;
    default:
      return GpuKind::kCopyOnDevice;
  }
}

template <typename Record>
Work common_work(const Record& record, GpuKind kind) {
  return {.start_ns = record.start,
          .end_ns = record.end,
          .graph_node = record.graphNodeId,
          .correlation = record.correlationId,
          .device = record.deviceId,
          .stream = record.streamId,
          .graph = record.graphId,
          .kind = kind};
}

std::array<uint32_t, 3> extent(int32_t x, int32_t y, int32_t z) {
  return {static_cast<uint32_t>(x), static_cast<uint32_t>(y), static_cast<uint32_t>(z)};
}

Work kernel_work(const CUpti_ActivityKernel10& record) {
  Work work = common_work(record, GpuKind::kKernel);
  work.grid = extent(record.gridX, record.gridY, record.gridZ);
  work.block = extent(record.blockX, record.blockY, record.blockZ);
  work.registers = record.registersPerThread;
  work.shared_bytes = static_cast<uint32_t>(record.staticSharedMemory + record.dynamicSharedMemory);
  return work;
}

template <typename Record>
Work copy_work(const Record& record) {
  Work work = common_work(record, kind_of_copy(record.copyKind));
  work.bytes = record.bytes;
  if constexpr (requires { record.copyCount; }) {
    if (record.copyCount > 1) work.batch = static_cast<uint32_t>(record.copyCount);
  }
  return work;
}

Work memset_work(const CUpti_ActivityMemset4& record) {
  Work work = common_work(record, GpuKind::kMemset);
  work.bytes = record.bytes;
  return work;
}

void move_to_monotonic_clock(Work& work, uint64_t offset) {
  if (work.start_ns <= offset || work.end_ns < work.start_ns) {
    work.start_ns = work.end_ns = 0;
  } else {
    work.start_ns -= offset;
    work.end_ns -= offset;
  }
}

}  // namespace

std::vector<Operation> RecordReader::read(const Cupti& cupti, std::span<uint8_t> buffer) {
  const uint64_t offset = clock_offset();
  std::vector<Operation> operations;
  operations.reserve(buffer.size() / sizeof(CUpti_ActivityKernel10));
  CUpti_Activity* record = nullptr;
  while (!buffer.empty() &&
         cupti.next_record(buffer.data(), buffer.size(), &record) == CUPTI_SUCCESS) {
    Operation operation;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel10*>(record);
      operation = {kernel_work(kernel), intern(kernel.name != nullptr ? kernel.name : "kernel")};
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      operation.work = copy_work(*reinterpret_cast<const CUpti_ActivityMemcpy6*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
      operation.work = copy_work(*reinterpret_cast<const CUpti_ActivityMemcpyPtoP4*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      operation.work = memset_work(*reinterpret_cast<const CUpti_ActivityMemset4*>(record));
    } else {
      continue;
    }
    move_to_monotonic_clock(operation.work, offset);
    operations.push_back(std::move(operation));
  }
  return operations;
}

// By content, since CUPTI reuses a name's address after a module is unloaded.
Text RecordReader::intern(std::string_view name) {
  const size_t hash = std::hash<std::string_view>{}(name);
  const std::lock_guard lock(mutex_);
  const Text* known = names_.find(hash);
  if (known != nullptr && **known == name) return *known;
  return names_.put(hash, std::make_shared<const std::string>(name));
}

// CUPTI stamps with CLOCK_REALTIME, and giving it another clock corrupts times in 13.0. The two
// clocks differ by a constant until someone sets the date, so the offset is kept until then: noise
// in reading it would otherwise move records of different buffers against each other.
uint64_t RecordReader::clock_offset() {
  constexpr int64_t kToleranceNs = 20'000;
  uint64_t before = 0;
  uint64_t offset = 0;
  for (int attempt = 0; attempt < 100; ++attempt) {
    before = now_ns();
    offset = now_ns(CLOCK_REALTIME) - before;
    if (now_ns() - before < kToleranceNs / 4) break;
  }
  const std::lock_guard lock(mutex_);
  if (std::abs(static_cast<int64_t>(offset - clock_offset_)) > kToleranceNs) clock_offset_ = offset;
  return clock_offset_;
}

}  // namespace cofactor::gpu::tracer
