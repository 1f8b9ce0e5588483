// Assignment by brute force, and the update of the centroids.
#include <cofactor/kmeans.cuh>

namespace cf {

// Clusters' sums are fixed-point integers of two words. Integer addition has no rounding, so
// atomics give the same sums in any order, and a step need only move the points that changed
// cluster. There may be several copies of the tables, to spread the atomics of a small problem.
struct Sums {
  uint64_t* high;  // By copy, cluster and feature.
  uint64_t* low;
  uint64_t* sizes;
  const double* scales;  // By feature.
  double low_scale;
  int64_t copies;

  void move(const Problem& problem, int64_t copy, int64_t point, int feature, uint32_t from,
            uint32_t to) const {
    const double scaled = problem.point(point)[feature] * scales[feature];
    const double whole = rint(scaled);
    const auto add = [&](uint64_t* table, int64_t amount) {
      if (amount == 0) return;
      table += copy * problem.clusters * problem.features + feature;
      atomicAdd(table + to * problem.features, uint64_t(amount));
      if (from != kNoLabel) atomicAdd(table + from * problem.features, uint64_t(-amount));
    };
    add(high, int64_t(whole));
    add(low, int64_t(rint((scaled - whole) * low_scale)));
  }
};

inline uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace cf

// For every point, or for the `*listed` points of a list. A block takes 128 points and, 64 at a
// time, its share of the centroids; a thread takes 8 x 4 of those pairs.
extern "C" __global__ void __launch_bounds__(256)
    kmeans_assign(cf::Problem problem, const uint32_t* list, const uint64_t* listed) {
  using namespace cf;
  constexpr int kRows = 128, kColumns = 64, kDepth = 16;
  __shared__ __align__(16) float xs[kDepth][kRows + 4];
  __shared__ __align__(16) float cs[kDepth][kColumns + 4];
  const int64_t count = list != nullptr ? *listed : problem.count;
  const int low = threadIdx.x % 16, high = threadIdx.x / 16, features = problem.features;
  const auto point_at = [&](int64_t place) { return list != nullptr ? list[place] : place; };

  for (int64_t top = int64_t(blockIdx.x) * kRows; top < count; top += int64_t(gridDim.x) * kRows) {
    uint64_t best[8];
    uint32_t loaded[8];
#pragma unroll
    for (int r = 0; r < 8; ++r) {
      best[r] = kNoKey;
      loaded[r] = point_at(min(top + high + 16 * r, count - 1));
    }
    for (int64_t left = blockIdx.y * kColumns; left < problem.clusters;
         left += gridDim.y * kColumns) {
      float sums[8][4] = {};
      for (int start = 0; start < features; start += kDepth) {
        __syncthreads();
        if (start + low < features) {
#pragma unroll
          for (int r = 0; r < 8; ++r)
            xs[low][high + 16 * r] = problem.point(loaded[r])[start + low];
#pragma unroll
          for (int c = high; c < kColumns; c += 16) {
            cs[low][c] = problem.centroid(min(left + c, problem.clusters - 1))[start + low];
          }
        }
        __syncthreads();
        const int depth = min(kDepth, features - start);
#pragma unroll 4
        for (int f = 0; f < depth; ++f) {
          const Vector<float, 4> x[] = {load_vector<float, 4>(xs[f], 8 * high),
                                        load_vector<float, 4>(xs[f], 8 * high + 4)};
          const auto y = load_vector<float, 4>(cs[f], 4 * low);
#pragma unroll
          for (int pair = 0; pair < 32; ++pair) {
            float& sum = sums[pair / 4][pair % 4];
            sum = add_square(sum, x[pair / 16][pair / 4 % 4], y[pair % 4]);
          }
        }
      }
#pragma unroll
      for (int pair = 0; pair < 32; ++pair) {
        // Columns past the end repeat the last centroid, which wins the tie.
        const uint32_t cluster = left + 4 * low + pair % 4;
        best[pair / 4] = min(best[pair / 4], key_of(sums[pair / 4][pair % 4], cluster));
      }
    }
#pragma unroll
    for (int r = 0; r < 8; ++r) {
      const uint64_t key = least_of_lanes(best[r], 16);
      const int64_t place = top + 8 * high + r;
      if (low == 0 && place < count) atomicMin(problem.nearest + point_at(place), key);
    }
  }
}

// Takes up the new labels. Each warp has `per_warp` points, at most 32.
extern "C" __global__ void kmeans_move_points(cf::Problem problem, cf::Sums sums,
                                              int64_t per_warp) {
  using namespace cf;
  const int lane = threadIdx.x % 32;
  const int64_t warp = thread_in_grid() / 32, first = warp * per_warp, point = first + lane;
  const int64_t copy = warp % sums.copies;
  uint32_t from = 0, to = 0;
  if (lane < per_warp && point < problem.count) {
    from = problem.labels[point];
    to = problem.nearest[point];
    problem.nearest[point] = kNoKey;
  }
  const unsigned moving = __ballot_sync(kWholeWarp, from != to);
  if (moving == 0) return;

  uint64_t hash = 0;
  if (from != to) {
    problem.labels[point] = to;
    hash = scramble(point << 32 | to) - scramble(point << 32 | from);
    atomicAdd(sums.sizes + copy * problem.clusters + to, 1ull);
    if (from != kNoLabel) atomicAdd(sums.sizes + copy * problem.clusters + from, ~0ull);
  }
  hash = sum_lanes(hash, 32);
  if (lane == 0) {
    atomicAdd(problem.tallies + kReassigned, uint64_t(__popc(moving)));
    atomicAdd(problem.tallies + kLabelHash, hash);
  }
  if (problem.features < 8) {
    for (int f = 0; from != to && f < problem.features; ++f) {
      sums.move(problem, copy, point, f, from, to);
    }
    return;
  }
  for (unsigned rest = moving; rest != 0; rest &= rest - 1) {
    const int owner = __ffs(rest) - 1;
    const uint32_t old_label = shuffle(from, owner), new_label = shuffle(to, owner);
#pragma unroll 4
    for (int f = lane; f < problem.features; f += 32) {
      sums.move(problem, copy, first + owner, f, old_label, new_label);
    }
  }
}

// An empty cluster keeps its centroid.
extern "C" __global__ void kmeans_update(cf::Problem problem, cf::Sums sums) {
  const int64_t element = cf::thread_in_grid(), elements = problem.clusters * problem.features;
  if (element >= elements) return;
  uint64_t high = 0, low = 0, size = 0;
  for (int64_t copy = 0; copy < sums.copies; ++copy) {
    high += sums.high[copy * elements + element];
    low += sums.low[copy * elements + element];
    size += sums.sizes[copy * problem.clusters + element / problem.features];
  }
  if (size == 0) return;
  const double total = int64_t(high) + int64_t(low) / sums.low_scale;
  problem.centroids[element] = total / size / sums.scales[element % problem.features];
}

extern "C" __global__ void kmeans_own_distances(cf::Problem problem, float* distances) {
  const int64_t point = cf::thread_in_grid();
  if (point >= problem.count) return;
  distances[point] =
      cf::distance(problem.point(point), problem.centroid(problem.labels[point]), problem.features);
}

extern "C" __global__ void kmeans_find_non_finite(const float* values, int64_t count,
                                                  uint64_t* first) {
  const int64_t index = cf::thread_in_grid();
  if (index < count && !(fabsf(values[index]) <= FLT_MAX) && index < *first) {
    atomicMin(first, uint64_t(index));
  }
}
