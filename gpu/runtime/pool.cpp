#include "gpu/runtime/pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "gpu/driver/shared_library.hpp"
#include "gpu/runtime/device.hpp"

namespace cofactor::gpu {
namespace {

constexpr std::size_t kSmallestBlock = 512;
constexpr std::size_t kSlabBytes = std::size_t{2} << 20;
constexpr std::size_t kLargestSharingBlock = kSlabBytes / 8;
constexpr std::size_t kCoarsestRounding = std::size_t{16} << 20;
constexpr std::size_t kGarbageAllowance = std::size_t{4} << 30;

struct Deferral {
  std::size_t depth = 0;
  std::vector<std::pair<Pool*, Block>> blocks;
  std::vector<Pool*> trims;
};

Deferral& deferral() {
  static auto& state = *new Deferral;
  return state;
}

}  // namespace

std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::clamp(std::bit_floor(bytes) / 8, kSmallestBlock, kCoarsestRounding);
  return (bytes + step - 1) & ~(step - 1);
}

Pool::Pool(Device& device) : device_(device), exact_(environment("COFACTOR_GPU_POOL") == "off") {}

std::vector<Block>& Pool::list_for(const Stream& stream, std::size_t bytes) {
  const std::size_t number = stream.capturing() ? 0 : stream.number();
  if (latest_.list == nullptr || latest_.stream != number || latest_.bytes != bytes) {
    if (number >= free_.size()) free_.resize(number + 1);
    latest_ = {number, bytes, &free_[number][bytes]};
  }
  return *latest_.list;
}

Block Pool::take(const Stream& stream, std::size_t bytes) {
  if (!exact_) bytes = size_class(bytes);
  std::vector<Block>& home = list_for(stream, bytes);
  const bool reused = !home.empty();
  Block block = reused ? std::move(home.back()) : carve(bytes);
  if (reused) home.pop_back();
  block.home = &home;
  ++block.slab->blocks_in_use;
  used_ += bytes;
  if (used_ > 2 * least_used_ + kGarbageAllowance) {
    least_used_ = used_;
    collection_due.store(true, std::memory_order_relaxed);
  }
  return block;
}

void Pool::give_back(Block&& block) {
  if (deferral().depth > 0) {
    deferral().blocks.emplace_back(this, std::move(block));
    return;
  }
  if (!block.users.empty()) {
    std::swap(block.users, block.former_users);
    block.users.clear();
  }
  --block.slab->blocks_in_use;
  used_ -= block.bytes;
  least_used_ = std::min(least_used_, used_);
  block.home->push_back(std::move(block));
}

Block Pool::carve(std::size_t bytes) {
  Slab* slab = open_slab_;
  if (exact_ || bytes > kLargestSharingBlock) {
    slab = &reserve(bytes, bytes);
  } else if (slab == nullptr || slab->bytes - slab->carved < bytes) {
    slab = open_slab_ = &reserve(kSlabBytes, bytes);
  }
  Block block;
  block.address = slab->address + slab->carved;
  block.bytes = bytes;
  block.slab = slab;
  slab->carved += bytes;
  return block;
}

Slab& Pool::reserve(std::size_t wanted, std::size_t least) {
  if (Slab* slab = try_reserve(wanted)) return *slab;
  if (deferral().depth == 0) trim();
  for (const std::size_t bytes : {wanted, least}) {
    if (Slab* slab = try_reserve(bytes)) return *slab;
  }
  fail(
      ErrorKind::kOutOfMemory, "GPU {} has no room for {} bytes: {} are in use, of {}{}",
      device_.index(), least, used_,
      limit_ == 0 ? fmt::format("{}", device_.total_bytes()) : fmt::format("a limit of {}", limit_),
      deferral().depth > 0 ? ", and frees are being deferred" : "");
}

Slab* Pool::try_reserve(std::size_t bytes) {
  if (limit_ != 0 && reserved_ + bytes > limit_) return nullptr;
  device_.activate();
  cu::Address address = 0;
  const cu::Result result = cu::driver().allocate(&address, bytes);
  if (result == cu::kOutOfMemory) return nullptr;
  cu::check(result, "allocating GPU memory", ErrorKind::kOutOfMemory);
  reserved_ += bytes;
  return &slabs_.emplace_back(Slab{address, bytes, 0, 0});
}

void Pool::trim() {
  if (deferral().depth > 0) {
    deferral().trims.push_back(this);
    return;
  }
  // Freeing waits for the device, which would spoil a capture.
  if (device_.capturing()) return;
  device_.synchronize();
  for (FreeLists& lists : free_) {
    for (auto& [bytes, list] : lists) {
      std::erase_if(list, [](const Block& block) { return block.slab->blocks_in_use == 0; });
    }
  }
  slabs_.remove_if([this](const Slab& slab) {
    if (slab.blocks_in_use > 0) return false;
    if (&slab == open_slab_) open_slab_ = nullptr;
    cu::driver().free(slab.address);
    reserved_ -= slab.bytes;
    return true;
  });
}

std::size_t Pool::available_bytes() const {
  const std::size_t on_device = device_.free_bytes() + (reserved_ - used_);
  return limit_ == 0 ? on_device : std::min(on_device, limit_ - std::min(limit_, used_));
}

void Pool::begin_deferral() { ++deferral().depth; }

void Pool::end_deferral() {
  if (deferral().depth == 0) refuse("frees are not being deferred");
  if (--deferral().depth > 0) return;
  Deferral held = std::exchange(deferral(), {});
  for (auto& [pool, block] : held.blocks) pool->give_back(std::move(block));
  for (Pool* pool : held.trims) pool->trim();
}

}  // namespace cofactor::gpu
