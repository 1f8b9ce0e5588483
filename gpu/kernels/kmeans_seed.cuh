// The starting centroids. k-means++ takes two launches for each, and never waits for the host.
#include <cofactor/kmeans.cuh>

namespace cf {

// The index at which the running total of the weights passes `target`, which is then left as the
// remainder. It is never an index of zero weight, unless all are. One whole block calls it.
template <class Weight>
int64_t choose_by_weight(const Weight* weights, int64_t count, double& target, bool as_share) {
  __shared__ double totals[kBlockThreads];
  __shared__ int64_t chosen;
  __shared__ double remainder;
  const int64_t run = (count + kBlockThreads - 1) / kBlockThreads;
  const auto walk = [&](const auto* values, int64_t length) {
    int64_t last = -1;
    for (int64_t index = 0; index < length; ++index) {
      if (values[index] == 0) continue;
      last = index;
      if (target < values[index]) break;
      target -= values[index];
    }
    return last;
  };
  double total = 0;
  for (int64_t at = threadIdx.x * run; at < min(count, (threadIdx.x + 1) * run); ++at) {
    total += weights[at];
  }
  totals[threadIdx.x] = total;
  __syncthreads();
  if (threadIdx.x == 0) {
    double all = 0;
    for (const double part : totals) all += part;
    if (all == 0) {
      chosen = as_share ? int64_t(target * count) : 0;
    } else {
      if (as_share) target *= all;
      const int64_t first = walk(totals, kBlockThreads) * run;
      chosen = first + walk(weights + first, min(run, count - first));
    }
    remainder = target;
  }
  __syncthreads();
  target = remainder;
  return chosen;
}

}  // namespace cf

extern "C" __global__ void kmeans_gather(cf::Problem problem, const uint32_t* rows) {
  const int64_t element = cf::thread_in_grid();
  if (element >= problem.clusters * problem.features) return;
  problem.centroids[element] =
      problem.point(rows[element / problem.features])[element % problem.features];
}

// Lowers each point's weight to its distance from the newest centroid. Each block totals a stretch
// of points; `lanes` threads share a point.
extern "C" __global__ void kmeans_weigh(cf::Problem problem, int64_t newest, int64_t stretch,
                                        int64_t lanes, float* weights, double* totals) {
  using namespace cf;
  __shared__ double warp_totals[kBlockThreads / 32];
  const int lane = threadIdx.x % lanes, step = lanes, features = problem.features;
  const int64_t begin = blockIdx.x * stretch, end = min(problem.count, begin + stretch);
  const float* centroid = problem.centroid(newest);
  const bool vectors = features % 4 == 0 && uint64_t(problem.points) % 16 == 0;
  double total = 0;
  for (int64_t first = begin; first < end; first += kBlockThreads / step) {
    const int64_t index = first + threadIdx.x / step;
    const float* point = problem.point(min(index, end - 1));
    const float old = index < end && lane == 0 && newest > 0 ? weights[index] : INFINITY;
    float sum = 0;
    if (vectors) {
#pragma unroll 4
      for (int f = 4 * lane; f < features; f += 4 * step) {
        const auto x = load_vector<float, 4>(point, f), y = load_vector<float, 4>(centroid, f);
#pragma unroll
        for (int w = 0; w < 4; ++w) sum = add_square(sum, x[w], y[w]);
      }
    } else {
#pragma unroll 4
      for (int f = lane; f < features; f += step) sum = add_square(sum, point[f], centroid[f]);
    }
    sum = sum_lanes(sum, step);
    if (index >= end || lane != 0) continue;
    if (sum < old) weights[index] = sum;
    total += fminf(sum, old);
  }
  total = sum_lanes(total, 32);
  if (threadIdx.x % 32 == 0) warp_totals[threadIdx.x / 32] = total;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < kBlockThreads / 32; ++warp) total += warp_totals[warp];
  totals[blockIdx.x] = total;
}

// Makes a point, drawn by weight, the centroid of `cluster`. One block.
extern "C" __global__ void kmeans_draw(cf::Problem problem, int64_t cluster, int64_t stretch,
                                       const float* weights, const double* totals, double share) {
  using namespace cf;
  int64_t point = share * problem.count;
  if (cluster > 0) {
    const int64_t stretches = (problem.count + stretch - 1) / stretch;
    const int64_t first = choose_by_weight(totals, stretches, share, true) * stretch;
    __syncthreads();
    point = first +
            choose_by_weight(weights + first, min(stretch, problem.count - first), share, false);
  }
  for (int f = threadIdx.x; f < problem.features; f += kBlockThreads) {
    problem.centroid(cluster)[f] = problem.point(point)[f];
  }
}
