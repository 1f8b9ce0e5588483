// The tensor cores' passes. Needs, in cf: kWarpRows, kWarpsDown, kStages and kLeastBlocks.
// A block keeps its points and streams past them the centroids, in tiles of kTileColumns x
// kTileDepth that are copied to shared memory kStages ahead. Scores never leave the registers.
#include <cofactor/kmeans_screen.cuh>

namespace cf {

constexpr int kWarpColumns = 64;
constexpr int kThreads = 32 * kWarpsDown * (kTileColumns / kWarpColumns);
constexpr int kTileRows = kWarpRows * kWarpsDown;
constexpr int kRowBytes = 2 * kTileDepth;
constexpr int kStageBytes = (kTileRows + kTileColumns) * kRowBytes;
constexpr int kThreadRows = kWarpRows / 8;

// Each row's 16-byte chunks are permuted so that eight rows' chunks fall in different banks.
inline int chunk_offset(int row, int chunk) {
  return row * kRowBytes + (chunk ^ (row / 2 % 4)) * 16;
}

// The row, in the block's tile, of a thread's `index`th point.
inline int own_row(int index) {
  return threadIdx.x / 64 * kWarpRows + 8 * index + threadIdx.x % 32 / 4;
}

// Calls see(index, cluster, score) for the thread's points and subset, among `tiles` tiles of
// centroids. point_at(row) names the block's points.
template <class PointAt, class See>
__forceinline__ void score_tiles(const Screen& screen, PointAt point_at, int first_tile, int tiles,
                                 See see) {
  constexpr int kRowsAtOnce = kThreads / 4;
  const int lane = threadIdx.x % 32, depth = screen.depth, steps = depth / kTileDepth;
  const int top = threadIdx.x / 64 * kWarpRows, left = threadIdx.x / 32 % 2 * kWarpColumns;
  const SharedAddress shared = dynamic_shared_memory();

  const int copied_row = threadIdx.x / 4, copied_chunk = threadIdx.x % 4;
  const unsigned short* point_rows[kTileRows / kRowsAtOnce];
#pragma unroll
  for (int r = 0; r < kTileRows / kRowsAtOnce; ++r) {
    point_rows[r] = screen.points.halves + point_at(copied_row + r * kRowsAtOnce) * int64_t(depth) +
                    8 * copied_chunk;
  }
  const unsigned short* centroid_row = screen.centroids.halves + 8 * copied_chunk +
                                       (int64_t(first_tile) * kTileColumns + copied_row) * depth;
  int copied_depth = 0, tiles_to_copy = tiles, copied_stage = 0;
  const auto copy_next = [&] {
    if (tiles_to_copy > 0) {
      const SharedAddress to =
          shared + copied_stage * kStageBytes + chunk_offset(copied_row, copied_chunk);
#pragma unroll
      for (int r = 0; r < kTileRows / kRowsAtOnce; ++r) {
        copy_16_bytes_async(to + r * kRowsAtOnce * kRowBytes, point_rows[r] + copied_depth);
      }
#pragma unroll
      for (int r = 0; r < kTileColumns; r += kRowsAtOnce) {
        copy_16_bytes_async(to + (kTileRows + r) * kRowBytes,
                            centroid_row + (r * depth + copied_depth));
      }
    }
    commit_copies();
    copied_stage = copied_stage + 1 == kStages ? 0 : copied_stage + 1;
    copied_depth += kTileDepth;
    if (copied_depth < depth) return;
    copied_depth = 0;
    centroid_row += kTileColumns * depth;
    --tiles_to_copy;
  };
#pragma unroll
  for (int ahead = 1; ahead < kStages; ++ahead) copy_next();

  int stage = 0;
#pragma unroll 1
  for (int tile = first_tile; tile < first_tile + tiles; ++tile) {
    float sums[kWarpRows / 16][kWarpColumns / 8][4] = {};
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      wait_for_copies<kStages - 2>();
      __syncthreads();
      const SharedAddress from = shared + stage * kStageBytes;
      stage = stage + 1 == kStages ? 0 : stage + 1;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        unsigned a[kWarpRows / 16][4], b[kWarpColumns / 16][4];
        const int a_offset = chunk_offset(top + lane % 16, 2 * half + lane / 16);
        const int b_offset =
            chunk_offset(kTileRows + left + lane % 8 + lane / 16 * 8, 2 * half + lane / 8 % 2);
#pragma unroll
        for (int m = 0; m < kWarpRows / 16; ++m)
          load_matrices(a[m], from + a_offset + m * 16 * kRowBytes);
#pragma unroll
        for (int n = 0; n < kWarpColumns / 16; ++n)
          load_matrices(b[n], from + b_offset + n * 16 * kRowBytes);
        if (half == 0) copy_next();
#pragma unroll
        for (int m = 0; m < kWarpRows / 16; ++m) {
#pragma unroll
          for (int n = 0; n < kWarpColumns / 8; ++n) {
            multiply_add(sums[m][n], a[m], b[n / 2][n % 2 * 2], b[n / 2][n % 2 * 2 + 1]);
          }
        }
      }
    }
#pragma unroll
    for (int n = 0; n < kWarpColumns / 8; ++n) {
      const uint32_t cluster = uint32_t(tile) * kTileColumns + left + 8 * n + lane % 4 * 2;
      const auto half_squares = load_vector<float, 2>(screen.centroids.half_squares, cluster);
#pragma unroll
      for (int index = 0; index < kThreadRows; ++index) {
#pragma unroll
        for (int w = 0; w < 2; ++w) {
          see(index, cluster + w, half_squares[w] - sums[index / 2][n][index % 2 * 2 + w]);
        }
      }
    }
  }
}

inline int tiles_of(const Problem& problem) {
  return (problem.clusters + kTileColumns - 1) / kTileColumns;
}

}  // namespace cf

// The first pass: each subset's two best scores, for every point.
extern "C" __global__ void __launch_bounds__(cf::kThreads, cf::kLeastBlocks)
    kmeans_screen(cf::Problem problem, cf::Screen screen) {
  using namespace cf;
  const int64_t top = int64_t(blockIdx.x) * kTileRows;
  Contest contests[kThreadRows];
#pragma unroll
  for (Contest& contest : contests) contest = {INFINITY, INFINITY, 0};
  score_tiles(
      screen, [&](int row) { return min(top + row, problem.count - 1); }, 0, tiles_of(problem),
      [&](int index, uint32_t cluster, float score) {
        Contest& contest = contests[index];
        contest.second = fminf(contest.second, fmaxf(contest.best, score));
        if (score < contest.best) contest.cluster = cluster;
        contest.best = fminf(contest.best, score);
      });
  const int subset = threadIdx.x / 32 % 2 * 4 + threadIdx.x % 4;
#pragma unroll
  for (int index = 0; index < kThreadRows; ++index) {
    const int64_t point = top + own_row(index);
    if (point < problem.count) screen.contests[point * kSubsets + subset] = contests[index];
  }
}

// The second pass: every centroid within the threshold, for the listed points. They are usually
// few, so the grid's y shares out the centroids.
extern "C" __global__ void __launch_bounds__(cf::kThreads, cf::kLeastBlocks)
    kmeans_collect(cf::Problem problem, cf::Screen screen) {
  using namespace cf;
  const int listed = min(int64_t(problem.tallies[kListed]), screen.list_capacity);
  const int share = (tiles_of(problem) + gridDim.y - 1) / gridDim.y,
            first_tile = blockIdx.y * share;
  const int tiles = min(share, tiles_of(problem) - first_tile);
  for (int top = blockIdx.x * kTileRows; top < listed && tiles > 0; top += gridDim.x * kTileRows) {
    float thresholds[kThreadRows];
#pragma unroll
    for (int index = 0; index < kThreadRows; ++index) {
      const int place = top + own_row(index);
      thresholds[index] = place < listed ? screen.thresholds[place] : -INFINITY;
    }
    __syncthreads();
    score_tiles(
        screen, [&](int row) { return screen.list[min(top + row, listed - 1)]; }, first_tile, tiles,
        [&](int index, uint32_t cluster, float score) {
          if (score > thresholds[index]) return;
          const int place = top + own_row(index);
          const uint32_t slot = atomicAdd(screen.candidate_counts + place, 1u);
          if (slot < kMostCandidates) screen.candidates[place * kMostCandidates + slot] = cluster;
          if (slot >= kMostCandidates) thresholds[index] = -INFINITY;
        });
  }
}
