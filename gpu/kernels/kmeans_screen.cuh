// Assignment on tensor cores, with float32's answer. Points and centroids are centred, scaled and
// rounded to halves. A centroid's score for a point is |c|^2 / 2 - x.c, which orders as distance
// does, and whose error has a proven bound. Only centroids that score within that bound of the best
// can be nearest, and only they are measured with distance().
#pragma once

#include <cofactor/kmeans.cuh>

namespace cf {

constexpr int kTileColumns = 128;
constexpr int kTileDepth = 32;
// The threads that share a point each keep the best of their own subset of the centroids.
constexpr int kSubsets = 8;
constexpr int kMostCandidates = 128;

// Rows as halves, padded with zeros to a multiple of kTileDepth.
struct Rounded {
  unsigned short* halves;
  float* half_squares;  // |row|^2 / 2, before rounding. Infinite for a row of padding.
  float* errors;        // At least the length of what rounding changed.
};

struct Contest {
  float best, second;
  uint32_t cluster;
};

struct Screen {
  Rounded points, centroids;
  float* largest;     // The centroids' greatest half square, then their greatest error.
  Contest* contests;  // By point and subset.
  uint32_t* list;     // Points with two candidates in one subset, which need a second pass.
  float* thresholds;  // This and the next two are by place in the list.
  uint32_t* candidate_counts;
  uint32_t* candidates;
  uint32_t* overflow;  // Points left to brute force.
  int64_t list_capacity;
  int64_t depth;
  double underflow;  // What distance() can lose below the least float, as a score.
};

}  // namespace cf
