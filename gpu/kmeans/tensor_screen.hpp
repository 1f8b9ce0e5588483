#pragma once

#include "gpu/kmeans/problem.hpp"

namespace cofactor::gpu::kmeans {

// A shape for the blocks of gpu/kernels/kmeans_tensor.cuh.
struct TilePlan {
  [[nodiscard]] Source source() const;
  [[nodiscard]] int rows() const { return warp_rows * warps_down; }
  [[nodiscard]] LaunchShape launch_shape(const Extent3& grid) const;

  int warp_rows;
  int warps_down;
  int stages;
  int least_blocks;
};

// The first is used until a problem is large enough to repay measuring them.
inline constexpr TilePlan kTilePlans[] = {{64, 2, 4, 2}, {64, 4, 4, 1}, {32, 4, 4, 2}};

Source recheck_source();

// Assigns points on tensor cores; gpu/kernels/kmeans_screen.cuh says how it stays exact.
class TensorScreen {
 public:
  static constexpr int kLeastArchitecture = 80;

  TensorScreen(Stream& stream, const Problem& problem, const Survey& survey);

  // Returns the list of the points that it leaves to brute force; the tallies have its length.
  cu::Address assign();

 private:
  // In the layouts of cf::Rounded and cf::Screen.
  struct Rounded {
    cu::Address halves, half_squares, errors;
  };
  struct Screen {
    Rounded points, centroids;
    cu::Address largest, contests, list, thresholds, candidate_counts, candidates, overflow;
    std::int64_t list_capacity, depth;
    double underflow;
  };

  Rounded allocate_rounded(std::int64_t rows);
  void round_centroids();
  void screen_points(const TilePlan& plan, std::int64_t count);
  const TilePlan& choose_plan();

  Stream& stream_;
  Problem problem_;
  std::vector<Kernel>& kernels_;
  Workspace workspace_;
  cu::Address centre_;
  double scale_;
  Screen screen_{};
  const TilePlan* plan_ = nullptr;
};

}  // namespace cofactor::gpu::kmeans
