// Yinyang (Ding, Zhao, Shen, Musuvathi and Mytkowicz). Centroids are put in groups. Each point has
// a lower bound on its distance to each group, leaving out its own centroid, and one on all groups.
// A bound is stored plus its group's total drift so far, so it need not be rewritten as centroids
// move. Bounds round outward, and allow for distance()'s rounding, so no nearer centroid is missed.
#include <cofactor/kmeans.cuh>

namespace cf {

struct Groups {
  const uint32_t* group_of;  // By cluster.
  const uint32_t* starts;    // Of each group in `members`, then the end.
  const uint32_t* members;
  float* sorted;      // The centroids, by feature and then as in `members`.
  float* step_drift;  // This, `drift` and a point's `bounds` are by group, and then for all groups.
  float* drift;
  float* bounds;
  uint32_t* list;  // The points that this step must search for.
  int64_t count;
};

// Bounds on the true distance, given what distance() computed.
inline float at_least(float square, int features) {
  return fmaxf(0, sqrtf(square) * (1 - (features + 8) * 0x1p-24f) - 0x1p-64f);
}
inline float at_most(float square, int features) {
  return sqrtf(square) * (1 + (features + 8) * 0x1p-24f) + 0x1p-64f;
}

inline float distance_to_member(const Problem& problem, const Groups& groups, const float* point,
                                int64_t member) {
  float sum = 0;
#pragma unroll 4
  for (int f = 0; f < problem.features; ++f) {
    sum = add_square(sum, point[f], groups.sorted[f * problem.clusters + member]);
  }
  return sum;
}

// Searches one group with the whole warp, updating the point's best key and the bounds.
inline void search_group(const Problem& problem, const Groups& groups, int64_t point, int group,
                         uint32_t own, uint64_t& best) {
  const int lane = threadIdx.x % 32;
  uint64_t first = kNoKey, second = kNoKey;
  for (uint32_t member = groups.starts[group] + lane; member < groups.starts[group + 1];
       member += 32) {
    const uint32_t cluster = groups.members[member];
    if (cluster == own) continue;
    const uint64_t key =
        key_of(distance_to_member(problem, groups, problem.point(point), member), cluster);
    second = min(second, max(first, key));
    first = min(first, key);
  }
  const auto store = [&](int where, uint64_t key) {
    const float bound = key == kNoKey ? INFINITY : at_least(distance_in(key), problem.features);
    if (lane == 0)
      groups.bounds[point * (groups.count + 1) + where] = __fadd_rd(bound, groups.drift[where]);
  };
  const uint64_t nearest = least_of_lanes(first, 32);
  if (nearest > best) return store(group, nearest);
  store(group, least_of_lanes(first == nearest ? second : first, 32));
  if (uint32_t(best) != own) store(groups.group_of[uint32_t(best)], best);
  best = nearest;
}

}  // namespace cf

// A thread for each member: copies the centroid into `sorted`, and notes how far it has moved.
extern "C" __global__ void kmeans_measure_drift(cf::Problem problem, cf::Groups groups) {
  using namespace cf;
  const int64_t member = thread_in_grid();
  if (member >= problem.clusters) return;
  const uint32_t cluster = groups.members[member];
  const float* centroid = problem.centroid(cluster);
  const float moved =
      at_most(distance_to_member(problem, groups, centroid, member), problem.features);
  for (int f = 0; f < problem.features; ++f)
    groups.sorted[f * problem.clusters + member] = centroid[f];
  uint32_t* bits = reinterpret_cast<uint32_t*>(groups.step_drift);
  atomicMax(bits + groups.group_of[cluster], __float_as_uint(moved));
  atomicMax(bits + groups.count, __float_as_uint(moved));
}

extern "C" __global__ void kmeans_add_drift(cf::Groups groups) {
  const int64_t group = cf::thread_in_grid();
  if (group > groups.count) return;
  groups.drift[group] = __fadd_ru(groups.drift[group], groups.step_drift[group]);
  groups.step_drift[group] = 0;
}

// A thread for each centroid and group: how near the group's other members come.
extern "C" __global__ void kmeans_measure_gaps(cf::Problem problem, cf::Groups groups,
                                               float* gaps) {
  using namespace cf;
  const int64_t cluster = thread_in_grid() / groups.count, group = thread_in_grid() % groups.count;
  if (cluster >= problem.clusters) return;
  float least = INFINITY;
  for (uint32_t member = groups.starts[group]; member < groups.starts[group + 1]; ++member) {
    if (groups.members[member] == cluster) continue;
    least = fminf(least, distance_to_member(problem, groups, problem.centroid(cluster), member));
  }
  gaps[thread_in_grid()] = at_least(least, problem.features);
}

// A warp for each point: the first bounds, from the gaps by the triangle inequality.
extern "C" __global__ void kmeans_start_bounds(cf::Problem problem, cf::Groups groups,
                                               const float* gaps) {
  using namespace cf;
  const int64_t point = thread_in_grid() / 32;
  if (point >= problem.count) return;
  const uint32_t own = problem.labels[point];
  const float reach = at_most(
      distance(problem.point(point), problem.centroid(own), problem.features), problem.features);
  float* bounds = groups.bounds + point * (groups.count + 1);
  float least = INFINITY;
  for (int group = threadIdx.x % 32; group < groups.count; group += 32) {
    bounds[group] = __fadd_rd(gaps[own * groups.count + group], -reach);
    least = fminf(least, bounds[group]);
  }
  least = least_of_lanes(least, 32);
  if (threadIdx.x % 32 == 0) bounds[groups.count] = least;
}

// A thread for each point: lists it unless the bound on all groups shows that it stays.
extern "C" __global__ void kmeans_filter(cf::Problem problem, cf::Groups groups) {
  using namespace cf;
  const int64_t point = thread_in_grid();
  bool unsure = false;
  if (point < problem.count) {
    const uint32_t own = problem.labels[point];
    const float square = distance(problem.point(point), problem.centroid(own), problem.features);
    problem.nearest[point] = key_of(square, own);
    const float stored = groups.bounds[point * (groups.count + 1) + groups.count];
    unsure = __fadd_rd(stored, -groups.drift[groups.count]) <= at_most(square, problem.features);
  }
  const uint64_t place = claim_place(unsure, problem.tallies + kListed);
  if (unsure) groups.list[place] = point;
}

// A warp for each listed point.
extern "C" __global__ void kmeans_search(cf::Problem problem, cf::Groups groups) {
  using namespace cf;
  const int lane = threadIdx.x % 32, count = groups.count;
  const int64_t listed = problem.tallies[kListed];
  for (int64_t place = thread_in_grid() / 32; place < listed;
       place += gridDim.x * blockDim.x / 32) {
    const int64_t point = groups.list[place];
    float* bounds = groups.bounds + point * (count + 1);
    const auto bound_of = [&](int group) {
      return group < count ? __fadd_rd(bounds[group], -groups.drift[group]) : INFINITY;
    };
    const uint64_t before = problem.nearest[point];
    const uint32_t own = before;
    uint64_t best = before;
    for (int first = 0; first < count; first += 32) {
      const float bound = bound_of(first + lane);
      const float reach = at_most(distance_in(best), problem.features);
      __syncwarp();
      for (unsigned near = __ballot_sync(kWholeWarp, bound <= reach); near != 0; near &= near - 1) {
        search_group(problem, groups, point, first + __ffs(near) - 1, own, best);
      }
    }
    if (lane == 0 && best != before) {
      const uint32_t group = groups.group_of[own];
      const float left = at_least(distance_in(before), problem.features);
      bounds[group] = fminf(bounds[group], __fadd_rd(left, groups.drift[group]));
      problem.nearest[point] = best;
    }
    __syncwarp();
    float least = INFINITY;
#pragma unroll 4
    for (int group = lane; group < count; group += 32) least = fminf(least, bound_of(group));
    least = least_of_lanes(least, 32);
    if (lane == 0) bounds[count] = __fadd_rd(least, groups.drift[count]);
  }
}
