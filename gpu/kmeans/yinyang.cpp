#include "gpu/kmeans/yinyang.hpp"

#include <numeric>

namespace cofactor::gpu::kmeans {
namespace {

enum YinyangKernel { kMeasureDrift, kAddDrift, kMeasureGaps, kStartBounds, kFilter, kSearch };

}  // namespace

Source yinyang_source() {
  return kernels_source("kmeans_yinyang.cuh", {"measure_drift", "add_drift", "measure_gaps",
                                               "start_bounds", "filter", "search"});
}

std::int64_t yinyang_groups(const Problem& problem, double fraction, std::size_t bytes) {
  // Each group takes a float for every point and cluster. Two more go to the overall bound and
  // list.
  const auto floats = static_cast<std::int64_t>(bytes / sizeof(float));
  const std::int64_t affordable = floats / (problem.count + problem.clusters) - 2;
  // The nudge is for products such as 0.29 x 100, which falls just short of 29.
  const auto wanted = static_cast<std::int64_t>(fraction * problem.clusters * (1 + 1e-12));
  return std::max<std::int64_t>(0, std::min(wanted, affordable));
}

Yinyang::Yinyang(Stream& stream, const Problem& problem, const std::vector<std::uint32_t>& group_of,
                 std::int64_t groups)
    : stream_(stream),
      problem_(problem),
      kernels_(load_kernels(stream.device(), yinyang_source())),
      workspace_(stream) {
  std::vector<std::uint32_t> starts(groups + 1);
  for (const std::uint32_t group : group_of) ++starts[group];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> members(problem.clusters);
  for (std::uint32_t cluster = 0; cluster < problem.clusters; ++cluster) {
    members[--starts[group_of[cluster]]] = cluster;
  }
  groups_ = {workspace_.copy_of(Type::kUint32, group_of),
             workspace_.copy_of(Type::kUint32, starts),
             workspace_.copy_of(Type::kUint32, members),
             workspace_.zeros(Type::kFloat32, {problem.features, problem.clusters}),
             workspace_.zeros(Type::kFloat32, {groups + 1}),
             workspace_.zeros(Type::kFloat32, {groups + 1}),
             workspace_.empty(Type::kFloat32, {problem.count, groups + 1}),
             workspace_.empty(Type::kUint32, {problem.count}),
             groups};

  // This only fills `sorted`, so the drift that it notes is cleared.
  kernels_[kMeasureDrift].launch(stream, in_threads(problem.clusters), problem, groups_);
  stream.zero(groups_.step_drift, (groups + 1) * sizeof(float));
  const Array gaps = Array::empty(stream, Type::kFloat32, {problem.clusters, groups});
  kernels_[kMeasureGaps].launch(stream, in_threads(gaps.count()), problem, groups_,
                                gaps.use_on(stream));
  kernels_[kStartBounds].launch(stream, in_threads(32 * problem.count), problem, groups_,
                                gaps.use_on(stream));
}

void Yinyang::assign() {
  kernels_[kMeasureDrift].launch(stream_, in_threads(problem_.clusters), problem_, groups_);
  kernels_[kAddDrift].launch(stream_, in_threads(groups_.count + 1), groups_);
  kernels_[kFilter].launch(stream_, in_threads(problem_.count), problem_, groups_);
  Kernel& search = kernels_[kSearch];
  search.launch(stream_,
                in_blocks(std::min(search.resident_blocks(), divide_up(problem_.count, 8))),
                problem_, groups_);
}

}  // namespace cofactor::gpu::kmeans
