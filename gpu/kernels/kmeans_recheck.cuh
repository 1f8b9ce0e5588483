// What comes before and after the tensor cores' passes.
#include <cofactor/kmeans_screen.cuh>

namespace cf {

// No centroid whose computed score is above this can be the point's nearest.
inline float threshold_for(const Screen& screen, int64_t point, float best, uint32_t leader) {
  constexpr float kRoundUp = 1 + 0x1p-18f;
  const float x_square = 2 * screen.points.half_squares[point] * kRoundUp;
  const float x_error = screen.points.errors[point], x = sqrtf(x_square) + x_error;
  // From rounding x, rounding c, the tensor cores' truncating sums, and float32's last steps.
  const auto score_error = [&](float c, float c_error) {
    return (x_error * c + x * c_error + (screen.depth + 4) * 0x1p-22f * x * (c + c_error) +
            0x1p-21f * c * c) *
           kRoundUp;
  };
  const float leader_error = score_error(sqrtf(2 * screen.centroids.half_squares[leader]),
                                         screen.centroids.errors[leader]);
  // The winner is hardly farther than the leader, which bounds its length.
  const float reach = fmaxf(0, x_square + 2 * (best + leader_error)) + 4 * float(screen.underflow);
  const float c = fminf(sqrtf(2 * screen.largest[0]), x + 1.01f * sqrtf(reach));
  const float c_error = fminf(screen.largest[1], 0x1.01p-11f * c + 0x1p-24f * sqrtf(screen.depth));
  const float distance_error = (screen.depth + 4) * 0x1.1p-24f * reach + float(screen.underflow);
  return best + leader_error + score_error(c, c_error) + distance_error + 0x1p-21f * fabsf(best);
}

}  // namespace cf

// A warp for each row. `largest` may be null.
extern "C" __global__ void kmeans_round(const float* rows, int64_t count, int64_t padded_count,
                                        int64_t features, int64_t depth, const float* centre,
                                        double scale, cf::Rounded rounded, float* largest) {
  using namespace cf;
  const int64_t row = thread_in_grid() / 32;
  if (row >= padded_count) return;
  double square = 0, error_square = 0;
  for (int f = threadIdx.x % 32; f < depth; f += 32) {
    const bool present = row < count && f < features;
    const double value = present ? (double(rows[row * features + f]) - centre[f]) * scale : 0;
    const unsigned short half = round_to_half(value);
    const double error = value - half_to_float(half);
    rounded.halves[row * depth + f] = half;
    square += value * value;
    error_square += error * error;
  }
  const float half_square = sum_lanes(square, 32) / 2;
  const float error = sqrt(sum_lanes(error_square, 32)) * (1 + 0x1p-20);
  if (threadIdx.x % 32 != 0) return;
  rounded.half_squares[row] = row < count ? half_square : INFINITY;
  rounded.errors[row] = error;
  if (largest == nullptr) return;
  // Floats that are not negative order as their bits do.
  atomicMax(reinterpret_cast<uint32_t*>(largest), __float_as_uint(half_square));
  atomicMax(reinterpret_cast<uint32_t*>(largest + 1), __float_as_uint(error));
}

// After the first pass: a thread for each point and subset.
extern "C" __global__ void kmeans_decide(cf::Problem problem, cf::Screen screen) {
  using namespace cf;
  const bool present = thread_in_grid() / kSubsets < problem.count;
  const int64_t point = min(thread_in_grid() / kSubsets, problem.count - 1);
  const int subset = threadIdx.x % kSubsets;
  const Contest own = screen.contests[point * kSubsets + subset];
  const float best = least_of_lanes(own.best, kSubsets);
  const uint32_t leader = least_of_lanes(own.best == best ? own.cluster : kNoLabel, kSubsets);
  const float threshold = fminf(threshold_for(screen, point, best, leader), FLT_MAX);
  const bool crowded = least_of_lanes(own.second, kSubsets) <= threshold;
  const bool candidate = own.best <= threshold;
  const int candidates = sum_lanes(int(candidate), kSubsets);

  uint64_t key = candidate ? own.cluster : kNoKey;
  if (candidate && candidates > 1 && !crowded) {
    key = key_of(distance(problem.point(point), problem.centroid(own.cluster), problem.features),
                 own.cluster);
  }
  key = least_of_lanes(key, kSubsets);
  const bool speaks = present && subset == 0;
  if (speaks && !crowded) problem.nearest[point] = key;

  const uint64_t place = claim_place(speaks && crowded, problem.tallies + kListed);
  if (!speaks || !crowded) return;
  if (place < screen.list_capacity) {
    screen.list[place] = point;
    screen.thresholds[place] = threshold;
    screen.candidate_counts[place] = 0;
  } else {
    screen.overflow[atomicAdd(problem.tallies + kOverflowed, 1ull)] = point;
  }
}

// After the second pass: a warp for each listed point.
extern "C" __global__ void kmeans_recheck(cf::Problem problem, cf::Screen screen) {
  using namespace cf;
  const int64_t listed = min(int64_t(problem.tallies[kListed]), screen.list_capacity);
  const int lane = threadIdx.x % 32;
  for (int64_t place = thread_in_grid() / 32; place < listed;
       place += gridDim.x * blockDim.x / 32) {
    const uint32_t point = screen.list[place], count = screen.candidate_counts[place];
    if (count > kMostCandidates) {
      if (lane == 0) screen.overflow[atomicAdd(problem.tallies + kOverflowed, 1ull)] = point;
      continue;
    }
    uint64_t key = kNoKey;
    for (int slot = lane; slot < count; slot += 32) {
      const uint32_t cluster = screen.candidates[place * kMostCandidates + slot];
      const float measured =
          distance(problem.point(point), problem.centroid(cluster), problem.features);
      key = min(key, key_of(measured, cluster));
    }
    key = least_of_lanes(key, 32);
    if (lane == 0) problem.nearest[point] = key;
  }
}
