#include "gpu/kmeans/seeding.hpp"

#include <unordered_map>
#include <utility>

#include "gpu/operations/reduction.hpp"

namespace cofactor::gpu::kmeans {
namespace {

enum SeedingKernel { kGather, kWeigh, kDraw };

// Not taken from the GPU's size, so that a seed draws the same points on each.
constexpr std::int64_t kMostStretches = 4096;
constexpr std::int64_t kShortestStretch = 64;
constexpr std::int64_t kDrawsAtOnce = 64;

}  // namespace

Source seeding_source() { return kernels_source("kmeans_seed.cuh", {"gather", "weigh", "draw"}); }

void seed_at_random(Stream& stream, const Problem& problem, std::uint64_t seed) {
  // The start of a Fisher-Yates shuffle, remembering only the rows that have moved.
  std::mt19937_64 random(seed);
  std::unordered_map<std::uint32_t, std::uint32_t> moved;
  std::vector<std::uint32_t> rows;
  for (std::uint32_t place = 0; place < problem.clusters; ++place) {
    const std::uint32_t other = place + random() % (problem.count - place);
    const std::uint32_t displaced = moved.try_emplace(place, place).first->second;
    rows.push_back(std::exchange(moved.try_emplace(other, other).first->second, displaced));
  }
  Workspace workspace(stream);
  load_kernels(stream.device(), seeding_source())[kGather].launch(
      stream, in_threads(problem.clusters * problem.features), problem,
      workspace.copy_of(Type::kUint32, rows));
}

WeightedSeeding::WeightedSeeding(Stream& stream, const Problem& problem, std::uint64_t seed)
    : stream_(stream),
      problem_(problem),
      kernels_(load_kernels(stream.device(), seeding_source())),
      random_(seed),
      workspace_(stream),
      stretch_(divide_up(problem.count, kMostStretches * kShortestStretch) * kShortestStretch),
      weights_(workspace_.empty(Type::kFloat32, {problem.count})),
      totals_(workspace_.empty(Type::kFloat64, {kMostStretches})) {}

std::int64_t WeightedSeeding::advance() {
  const std::int64_t lanes = std::int64_t{1} << bits_to_cover(problem_.features / 16, 5);
  for (const std::int64_t end = std::min(problem_.clusters, drawn_ + kDrawsAtOnce); drawn_ < end;
       ++drawn_) {
    if (drawn_ > 0) {
      kernels_[kWeigh].launch(stream_, in_blocks(divide_up(problem_.count, stretch_)), problem_,
                              drawn_ - 1, stretch_, lanes, weights_, totals_);
    }
    const double share = static_cast<double>(random_() >> 11) * 0x1p-53;
    kernels_[kDraw].launch(stream_, in_blocks(1), problem_, drawn_, stretch_, weights_, totals_,
                           share);
  }
  return drawn_;
}

}  // namespace cofactor::gpu::kmeans
