#pragma once

#include <random>

#include "gpu/kmeans/problem.hpp"

namespace cofactor::gpu::kmeans {

Source seeding_source();

// Makes distinct points, drawn uniformly, the centroids.
void seed_at_random(Stream& stream, const Problem& problem, std::uint64_t seed);

// k-means++: draws each point in proportion to its squared distance from the centroids so far.
class WeightedSeeding {
 public:
  WeightedSeeding(Stream& stream, const Problem& problem, std::uint64_t seed);

  // Queues the draws of some more centroids. Returns how many have been queued in all.
  std::int64_t advance();

 private:
  Stream& stream_;
  Problem problem_;
  std::vector<Kernel>& kernels_;
  std::mt19937_64 random_;
  Workspace workspace_;
  std::int64_t stretch_;
  cu::Address weights_;
  cu::Address totals_;
  std::int64_t drawn_ = 0;
};

}  // namespace cofactor::gpu::kmeans
