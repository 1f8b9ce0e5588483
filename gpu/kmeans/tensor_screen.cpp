#include "gpu/kmeans/tensor_screen.hpp"

#include <cmath>
#include <map>

#include "gpu/tuning/plans.hpp"

namespace cofactor::gpu::kmeans {
namespace {

enum RecheckKernel { kRound, kDecide, kRecheck };
enum TensorKernel { kScreen, kCollect };

// As in gpu/kernels/kmeans_screen.cuh.
constexpr int kTileColumns = 128;
constexpr int kTileDepth = 32;
constexpr int kSubsets = 8;
constexpr int kMostCandidates = 128;

constexpr std::int64_t kLongestList = 1 << 20;
// Multiplications in a step, from which a few steps repay trying each plan.
constexpr double kWorthTuning = 2e11;

// A power of two that brings the widest feature well within a half's range.
double scale_for(const Survey& survey) {
  double widest = 0;
  for (std::size_t feature = 0; feature < survey.least.size(); ++feature) {
    widest = std::max(widest, double{survey.greatest[feature]} - survey.least[feature]);
  }
  return widest == 0 ? 1 : std::ldexp(1, 12 - std::ilogb(widest));
}

std::int64_t padded_clusters(const Problem& problem) {
  return divide_up(problem.clusters, kTileColumns) * kTileColumns;
}

}  // namespace

Source TilePlan::source() const {
  return kernels_source(
      "kmeans_tensor.cuh", {"screen", "collect"},
      fmt::format("constexpr int kWarpRows = {}, kWarpsDown = {}, kStages = {}, kLeastBlocks = {};",
                  warp_rows, warps_down, stages, least_blocks));
}

LaunchShape TilePlan::launch_shape(const Extent3& grid) const {
  return {grid, {64 * warps_down}, stages * (rows() + kTileColumns) * kTileDepth * 2};
}

Source recheck_source() {
  return kernels_source("kmeans_recheck.cuh", {"round", "decide", "recheck"});
}

TensorScreen::TensorScreen(Stream& stream, const Problem& problem, const Survey& survey)
    : stream_(stream),
      problem_(problem),
      kernels_(load_kernels(stream.device(), recheck_source())),
      workspace_(stream),
      centre_(workspace_.keep(survey.centre)),
      scale_(scale_for(survey)) {
  screen_.depth = divide_up(problem.features, kTileDepth) * kTileDepth;
  screen_.list_capacity = std::min(problem.count, kLongestList);
  screen_.underflow = std::min(1e30, std::ldexp(scale_ * scale_ * screen_.depth, -149));
  screen_.points = allocate_rounded(problem.count);
  screen_.centroids = allocate_rounded(padded_clusters(problem));
  screen_.largest = workspace_.empty(Type::kFloat32, {2});
  screen_.contests = workspace_.empty(Type::kFloat32, {problem.count, kSubsets, 3});
  screen_.list = workspace_.empty(Type::kUint32, {screen_.list_capacity});
  screen_.thresholds = workspace_.empty(Type::kFloat32, {screen_.list_capacity});
  screen_.candidate_counts = workspace_.empty(Type::kUint32, {screen_.list_capacity});
  screen_.candidates = workspace_.empty(Type::kUint32, {screen_.list_capacity, kMostCandidates});
  screen_.overflow = workspace_.empty(Type::kUint32, {problem.count});
  kernels_[kRound].launch(stream, in_threads(32 * problem.count), problem.points, problem.count,
                          problem.count, problem.features, screen_.depth, centre_, scale_,
                          screen_.points, cu::Address{0});
}

TensorScreen::Rounded TensorScreen::allocate_rounded(std::int64_t rows) {
  return {workspace_.empty(Type::kFloat16, {rows, screen_.depth}),
          workspace_.empty(Type::kFloat32, {rows}), workspace_.empty(Type::kFloat32, {rows})};
}

void TensorScreen::round_centroids() {
  stream_.zero(screen_.largest, 2 * sizeof(float));
  kernels_[kRound].launch(stream_, in_threads(32 * padded_clusters(problem_)), problem_.centroids,
                          problem_.clusters, padded_clusters(problem_), problem_.features,
                          screen_.depth, centre_, scale_, screen_.centroids, screen_.largest);
}

void TensorScreen::screen_points(const TilePlan& plan, std::int64_t count) {
  load_kernels(stream_.device(), plan.source())[kScreen].launch(
      stream_, plan.launch_shape({divide_up(count, plan.rows())}), problem_, screen_);
}

// The labels are the same under every plan, so timing cannot change a result.
const TilePlan& TensorScreen::choose_plan() {
  static auto& chosen = *new std::map<std::pair<int, std::int64_t>, int>;
  const std::pair key(stream_.device().index(), screen_.depth);
  if (1.0 * problem_.count * problem_.clusters * screen_.depth < kWorthTuning) return kTilePlans[0];
  if (!chosen.contains(key)) {
    std::vector<double> occupancies;
    for (const TilePlan& plan : kTilePlans) {
      const LaunchShape shape = plan.launch_shape({});
      Kernel& kernel = load_kernels(stream_.device(), plan.source())[kScreen];
      occupancies.push_back(kernel.occupancy(shape.block.x, shape.shared_bytes));
    }
    const std::int64_t sample =
        std::min<std::int64_t>(problem_.count, 512 * stream_.device().limits().multiprocessors);
    chosen[key] = fastest_plan(stream_, occupancies,
                               [&](int plan) { screen_points(kTilePlans[plan], sample); });
  }
  return kTilePlans[chosen[key]];
}

cu::Address TensorScreen::assign() {
  round_centroids();
  if (plan_ == nullptr) plan_ = &choose_plan();
  screen_points(*plan_, problem_.count);
  kernels_[kDecide].launch(stream_, in_threads(kSubsets * problem_.count), problem_, screen_);
  const Extent3 grid{std::min<std::int64_t>(divide_up(screen_.list_capacity, plan_->rows()),
                                            2 * stream_.device().limits().multiprocessors),
                     std::min<std::int64_t>(padded_clusters(problem_) / kTileColumns, 10)};
  load_kernels(stream_.device(), plan_->source())[kCollect].launch(
      stream_, plan_->launch_shape(grid), problem_, screen_);
  Kernel& recheck = kernels_[kRecheck];
  recheck.launch(stream_,
                 in_blocks(std::min(recheck.resident_blocks(), divide_up(problem_.count, 8))),
                 problem_, screen_);
  return screen_.overflow;
}

}  // namespace cofactor::gpu::kmeans
