// What the k-means kernels share. A point belongs to the centroid of least distance(), and on a tie
// to the lowest-numbered. Every method of assignment gives exactly that, so all agree.
#pragma once

#include <cofactor/loop.cuh>

namespace cf {

struct Problem {
  const float* points;
  float* centroids;
  uint32_t* labels;
  uint64_t* nearest;  // Where a method leaves each point's key. Between steps, kNoKey.
  uint64_t* tallies;
  int64_t count;
  int64_t features;
  int64_t clusters;

  const float* point(int64_t index) const { return points + index * features; }
  float* centroid(int64_t index) const { return centroids + index * features; }
};

enum Tally { kReassigned, kLabelHash, kListed, kOverflowed };

constexpr uint32_t kNoLabel = 0xffffffff;
constexpr uint64_t kNoKey = ~0ull;

// Keys order as distance and then label do.
inline uint64_t key_of(float distance, uint32_t label) {
  return uint64_t(__float_as_uint(distance)) << 32 | label;
}
inline float distance_in(uint64_t key) { return __uint_as_float(key >> 32); }

inline float add_square(float sum, float a, float b) { return fmaf(a - b, a - b, sum); }

// Squared, and summed in the order of the features.
inline float distance(const float* a, const float* b, int features) {
  float sum = 0;
  if ((features & 3) == 0 && ((uint64_t(a) | uint64_t(b)) & 15) == 0) {
#pragma unroll 4
    for (int f = 0; f < features; f += 4) {
      const auto x = load_vector<float, 4>(a, f), y = load_vector<float, 4>(b, f);
#pragma unroll
      for (int w = 0; w < 4; ++w) sum = add_square(sum, x[w], y[w]);
    }
  } else {
#pragma unroll 4
    for (int f = 0; f < features; ++f) sum = add_square(sum, a[f], b[f]);
  }
  return sum;
}

template <class T>
T sum_lanes(T value, int lanes) {
  return combine_lanes(value, lanes, [](T a, T b) { return a + b; });
}

template <class T>
T least_of_lanes(T value, int lanes) {
  return combine_lanes(value, lanes, [](T a, T b) { return a < b ? a : b; });
}

// A place in a list for each lane that wants one. The whole warp calls it.
inline uint64_t claim_place(bool wanted, uint64_t* length) {
  const unsigned wanting = __ballot_sync(kWholeWarp, wanted);
  if (wanting == 0) return 0;
  const int lane = threadIdx.x % 32;
  const uint64_t first = lane == 0 ? atomicAdd(length, uint64_t(__popc(wanting))) : 0;
  return shuffle(first, 0) + __popc(wanting & ((1u << lane) - 1));
}

}  // namespace cf
